"""A small disk that only this process and its children see. It needs Linux."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

MARK = "DIALOGUEGRAPH_PRIVATE_MOUNTS"


def enter_private_mounts() -> None:
    """Start this program again in a mount namespace of its own."""
    if MARK not in os.environ:
        as_user = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
        command = ["unshare", "--mount", *as_user, sys.executable, *sys.orig_argv[1:]]
        os.execvpe("unshare", command, {**os.environ, MARK: "1"})


@contextmanager
def small_volume(folder: Path, megabytes: int) -> Iterator[None]:
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=711", "tmpfs", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(filler: Path) -> None:
    """Take whatever room is left."""
    with filler.open("ab", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(2**20))
