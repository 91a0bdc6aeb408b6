"""Files that every machine may need: snapshots, models, logs, uploads and prepared exports.

Each is a file or folder below MEDIA_ROOT, as in `models/NAME`. It is written there once, published, and never changed.
On one machine that is where it stays, and fetching does nothing. With STORAGE_URL it lives in the bucket, and
MEDIA_ROOT holds copies.
"""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from django.conf import settings
from django.core.files.storage import storages
from django.db import transaction
from django.utils._os import safe_join

from crowd.hosting.disk import flush
from crowd.hosting.home import Home
from crowd.hosting.locks import locked
from crowd.storage.copies import delete_path, files_in, require_room, trim_copies
from dialoguegraph.errors import Refused
from dialoguegraph.writing.whole import draft_of

if TYPE_CHECKING:
    from crowd.storage.bucket import Bucket


class Named(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def folder(self) -> Path: ...


def is_shared() -> bool:
    return settings.STORAGE is not None


def bucket() -> "Bucket":
    return cast("Bucket", storages["shared"])


def name_of(path: Path) -> str:
    return path.relative_to(settings.MEDIA_ROOT).as_posix()


def place_of(path: Path) -> str:
    """Where it is kept, for people to read."""
    return f"{settings.STORAGE}/{name_of(path)}" if is_shared() else str(path)


def publish(path: Path) -> None:
    """Make what was written here available to all. Do so before committing the row that names it."""
    if is_shared():
        upload_all(path, name_of(path))
    else:
        # The row will outlast a power cut, and a job's checkpoints go once it is committed.
        for written in [*path.rglob("*"), path, path.parent]:
            # An errand, for one, need not have written anything.
            with suppress(FileNotFoundError):
                flush(written)


def fetch(path: Path) -> Path:
    """Have it here, whole, for at least `copies.HELD_SECONDS`. If it is stored nowhere, `path` does not exist."""
    if is_shared():
        try:
            os.utime(path)
        except FileNotFoundError:
            _download(path)
    return path


def fetch_files(owner: Named) -> Path:
    """Fetch a snapshot's or model's folder, or refuse."""
    if not fetch(owner.folder).is_dir():
        raise Refused(
            f"The files of {owner.name} are missing from {place_of(owner.folder)}. Restore a backup, or delete it."
        )
    return owner.folder


def release(path: Path) -> None:
    """Delete the local copy of something that is published."""
    if is_shared():
        delete_path(path)


def is_stored(path: Path) -> bool:
    return bool(bucket().list_files(name_of(path))) if is_shared() else path.exists()


def stored_files(folder: Path) -> dict[Path, float]:
    """The files below a folder, each with the time when it was written."""
    if is_shared():
        found = bucket().list_files(name_of(folder))
        return {Path(safe_join(settings.MEDIA_ROOT, name)): stored.written_at for name, stored in found.items()}
    return {path: status.st_mtime for path, status in files_in(folder).items()}


def remove(path: Path) -> None:
    delete_path(path)
    if is_shared():
        delete_all(name_of(path))


def remove_on_commit(path: Path) -> None:
    """Call it in the transaction that deletes the row. While the storage is down it refuses, and the row stays."""
    is_stored(path)
    transaction.on_commit(lambda: remove(path))


@contextmanager
def removed_on_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except BaseException:
        # The first error is the one to tell.
        with suppress(Exception):
            remove(path)
        raise


def upload_all(path: Path, name: str) -> None:
    """Store a file or folder in the bucket under any name."""
    for source in files_in(path):
        with source.open("rb") as file:
            bucket().upload(Path(name, source.relative_to(path)).as_posix(), file)


def delete_all(name: str) -> None:
    for stored in bucket().list_files(name):
        bucket().delete(stored)


def _download(path: Path) -> None:
    name, home = name_of(path), Home(settings.HOME)
    home.prepare()
    # Those who want the same thing wait for one download. A fixed set of locks leaves nothing to clear away.
    with locked(home.state / f"fetch-{zlib.crc32(name.encode()) % 16}.lock"):
        if path.exists() or not (found := bucket().list_files(name)):
            return
        size = sum(stored.size for stored in found.values())
        trim_copies(room=size)
        require_room(home.path, size)
        with draft_of(path) as draft:
            for file in found:
                bucket().download(file, Path(safe_join(draft, Path(file).relative_to(name))))
