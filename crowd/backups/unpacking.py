"""Opening a backup, and checking every byte of it before anything is replaced."""

import errno
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from crowd.backups.files import share
from crowd.backups.history import draft_folder
from crowd.backups.manifest import MANIFEST, Manifest, checksum_of
from crowd.backups.stored import download_stored, read_stored, stored_names
from crowd.hosting.disk import flush
from crowd.storage.files import is_shared
from dialoguegraph.errors import Refused
from dialoguegraph.progress import stepping


def read_manifest(path: Path) -> Manifest:
    if not path.exists() and not (is_shared() and str(path) in stored_names()):
        raise Refused(f"There is no {path}.")
    with _reading(path):
        if not path.exists():
            return Manifest.parse(read_stored(path.name, MANIFEST))
        if path.is_dir():
            return Manifest.parse((path / MANIFEST).read_bytes())
        with zipfile.ZipFile(path) as archive:
            return Manifest.parse(archive.read(MANIFEST))


@contextmanager
def unpacked(path: Path, manifest: Manifest) -> Iterator[Path]:
    """A checked copy, on the data folder's disk."""
    with draft_folder(0 if path.is_dir() else manifest.size) as folder:
        with _reading(path):
            if any(PurePosixPath(name).is_absolute() or ".." in name.split("/") for name in manifest.checksums):
                raise ValueError("it names a file outside itself")
            unpack = _share_all if path.is_dir() else _extract_all if path.exists() else _download_all
            unpack(path, manifest, folder)
            for name, checksum in stepping(manifest.checksums.items(), "Checking files"):
                if checksum_of(folder / name) != checksum:
                    raise ValueError(f"{name} has changed since it was written")
                flush(folder / name)
        yield folder


def _share_all(path: Path, manifest: Manifest, folder: Path) -> None:
    for name in manifest.checksums:
        share(path / name, folder / name)


def _download_all(path: Path, manifest: Manifest, folder: Path) -> None:
    for name in stepping(manifest.checksums, "Fetching files"):
        download_stored(path.name, name, folder)


def _extract_all(path: Path, manifest: Manifest, folder: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        for name, checksum in stepping(manifest.checksums.items(), "Unpacking files"):
            if archive.getinfo(name).file_size != checksum["size"]:
                raise ValueError(f"{name} has the wrong size")
            archive.extract(name, folder)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    # zipfile has no one error for a damaged archive. A changed flag or method is a RuntimeError.
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError) as error:
        if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.ENOSPC):
            raise
        cause = error.args[0] if isinstance(error, KeyError) else error
        raise Refused(f"{path} is damaged, cut short or not a backup ({cause}). Nothing was changed.") from None
