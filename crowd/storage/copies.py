"""Keeping this machine's copies of stored files within bounds."""

import os
import secrets
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG

from django.conf import settings

from dialoguegraph.errors import Refused

# A copy that was used within this time stays, even beyond the limit.
HELD_SECONDS = 3600
# So a copy of something that another machine deleted goes too.
KEPT_SECONDS = 24 * 3600
# Left free for the database, so that a backup or a copy is never what stops people's work.
SPARE_BYTES = 256 * 2**20


def trim_copies(room: int = 0) -> None:
    """Delete the copies that were used longest ago, until the rest and `room` more bytes are within the limit."""
    if settings.STORAGE is None:
        return
    sizes = {path: size_of(path) for path in settings.MEDIA_ROOT.glob("*/*")}
    excess = sum(sizes.values()) + room - settings.LOCAL_COPIES_BYTES
    for path in sorted(sizes, key=_idle_seconds, reverse=True):
        if _idle_seconds(path) > (HELD_SECONDS if excess > 0 else KEPT_SECONDS):
            # Renamed first, so that nobody takes half a folder for a whole one.
            with suppress(FileNotFoundError):
                delete_path(path.rename(path.with_name(f".deleted-{secrets.token_hex(8)}")))
            excess -= sizes[path]


def hold_copies(paths: Iterable[Path]) -> None:
    """Mark them as used just now."""
    for path in paths:
        with suppress(FileNotFoundError):
            os.utime(path)


def files_in(path: Path) -> dict[Path, os.stat_result]:
    """A file, or the files below a folder. Those that are deleted meanwhile are left out."""
    found = {}
    for each in [path, *(Path(folder, name) for folder, _, names in os.walk(path) for name in names)]:
        with suppress(FileNotFoundError, NotADirectoryError):
            if S_ISREG((status := each.stat()).st_mode):
                found[each] = status
    return found


def size_of(path: Path) -> int:
    return sum(file.st_size for file in files_in(path).values())


def delete_path(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def require_room(folder: Path, size: int) -> None:
    needed, free = size + SPARE_BYTES, shutil.disk_usage(folder).free
    if free < needed:
        raise Refused(f"This needs {needed >> 20:,} MB free in {folder}, which has {free >> 20:,} MB. Make room there.")


def _idle_seconds(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except FileNotFoundError:
        return 0
