"""The data folder's disk: the room on it, and getting files onto it."""

import errno
import os
import shutil
from pathlib import Path

from django.conf import settings
from psycopg2.errors import DiskFull

LOW_BYTES = 2**30


def flush(path: Path) -> None:
    """Wait until a file's content, or a folder's names, would outlast a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def is_disk_full(error: BaseException) -> bool:
    """Whether this error means that a file, or the database, could not grow."""
    return isinstance(error.__cause__, DiskFull) or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)


def disk_warning() -> str:
    """Empty while there is room enough."""
    free = shutil.disk_usage(settings.HOME).free
    if free >= LOW_BYTES:
        return ""
    return (
        f"The disk that holds the data has {free // 2**20} MB left. No work can be stored while it is full. "
        "Free some room, as by deleting old backups, snapshots or models."
    )
