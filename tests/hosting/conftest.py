import os
import signal
import time

import pytest

from benchmarks.installation import throwaway_installation
from crowd.hosting.children import MARK
from crowd.hosting.home import Home
from crowd.hosting.processes import end_processes, find_processes


@pytest.fixture(scope="session")
def processes_of():
    """Every live process that a data folder's servers or `serve` started."""

    def find(home):
        served = find_processes(lambda process: process.environ().get(MARK, "").endswith(str(home)))
        return served + find_processes(lambda process: Home(home).fingerprint in str(process.cmdline()))

    return find


@pytest.fixture(scope="session")
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.1)

    return wait


@pytest.fixture(scope="package")
def awkward_installation(processes_of):
    """Its data folder has a long path with odd characters, below a folder that is closed to other users."""
    with throwaway_installation(WEB_CONCURRENCY="1") as installation:
        os.chmod(installation.folder, 0o700)
        installation.home = installation.folder / ("対話 data, 100% " + "long" * 25)
        installation.environment["DIALOGUEGRAPH_HOME"] = str(installation.home)
        yield installation
        installation.stop()
        end_processes(processes_of(installation.home), signal.SIGINT, 20)
        Home(installation.home).short_path.unlink(missing_ok=True)
