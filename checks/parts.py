"""The processes of a running installation. All descend from its `serve`, so no other program's can be among them."""

from contextlib import suppress

import psutil

from benchmarks.installation import Installation
from crowd.hosting.children import MARK


def role_of(process: psutil.Process) -> str:
    if process.name() in ("postgres", "valkey-server"):
        return process.name()
    return process.environ().get(MARK, "").partition(" of ")[0]


def processes_of(installation: Installation, role: str = "") -> list[psutil.Process]:
    """Those of one role or of all, parents first."""
    assert installation.server
    found = []
    for process in psutil.Process(installation.server.pid).children(recursive=True):
        with suppress(psutil.Error):
            if process.status() != psutil.STATUS_ZOMBIE and role in ("", role_of(process)):
                found.append(process)
    return found


def kill(processes: list[psutil.Process]) -> None:
    if not processes:
        raise SystemExit("FAILED  There was no process to kill")
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
