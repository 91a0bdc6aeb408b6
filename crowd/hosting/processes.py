"""Finding and ending an installation's processes by what they are, since a recorded id may have been reused."""

import contextlib
import signal
import time
from collections.abc import Callable, Iterable

import psutil


def find_processes(belongs: Callable[[psutil.Process], bool]) -> list[psutil.Process]:
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if belongs(process) and _is_alive(process):
                found.append(process)
    return found


def end_processes(processes: list[psutil.Process], how: signal.Signals, patience: float) -> None:
    """Signal the topmost of these, which see to their children, and kill what is left after `patience` seconds."""
    ids = {process.pid for process in processes}
    for process in processes:
        with contextlib.suppress(psutil.Error):
            if process.ppid() not in ids:
                process.send_signal(how)
    _wait(processes, patience)
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()
    _wait(processes, 10)


def _wait(processes: Iterable[psutil.Process], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while any(map(_is_alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.005)


def _is_alive(process: psutil.Process) -> bool:
    # In a container, nothing may ever collect a dead orphan.
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
