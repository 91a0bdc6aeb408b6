"""The processor time and memory of a server's processes. Unlike a rate, these change little on a busy machine."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

import psutil

from benchmarks.installation import Installation

# How to find the processes of each part of a server.
Parts = Mapping[str, Callable[[], list[psutil.Process]]]


def family(process_id: int) -> list[psutil.Process]:
    parent = psutil.Process(process_id)
    return [parent, *parent.children(recursive=True)]


def web_processes(installation: Installation) -> list[psutil.Process]:
    assert installation.server
    children = psutil.Process(installation.server.pid).children()
    return [process for child in children if "gunicorn" in child.cmdline() for process in family(child.pid)]


def database_processes(installation: Installation) -> list[psutil.Process]:
    return family(int((installation.home / "database" / "postmaster.pid").read_text().split()[0]))


def parts_of(installation: Installation) -> Parts:
    return {"web": lambda: web_processes(installation), "database": lambda: database_processes(installation)}


def cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    """It includes their children that have ended, such as PostgreSQL's vacuums."""
    total = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def megabytes(processes: Iterable[psutil.Process]) -> float:
    """Resident memory that is not a file's or shared: PostgreSQL's buffers fill up to their fixed size, and no leak."""
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_info()
            total += memory.rss - getattr(memory, "shared", 0)
    return total / 1e6
