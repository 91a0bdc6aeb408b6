"""The backups that an installation knows of: those in its data folder or storage, and those that it saved as files."""

import hashlib
import io
import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatch
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from crowd.backups import stored
from crowd.backups.manifest import MANIFEST, Manifest
from crowd.hosting.disk import flush
from crowd.hosting.home import Home
from crowd.hosting.locks import locked
from crowd.storage.copies import require_room
from crowd.storage.files import bucket, is_shared
from dialoguegraph.errors import Refused

KEPT_BEFORE_CHANGES = 3
DRAFT = ".unfinished-"


class Occasion(StrEnum):
    DAILY = "daily"
    UPGRADE = "before-upgrade"
    RESTORE = "before-restore"


@dataclass(frozen=True)
class Backup:
    # For one in the shared storage, its bare name.
    path: Path
    manifest: Manifest

    def exists(self) -> bool:
        return not self.path.is_absolute() or self.path.exists()


def known_backups() -> list[Backup]:
    """Oldest first. A saved file may since have been moved or deleted."""
    backups = [Backup(Path(name), each) for name, each in stored.stored_manifests().items()] if is_shared() else []
    for path in _folder().glob(f"[!.]*/{MANIFEST}"):
        with suppress(OSError, ValueError, Refused):
            backups.append(Backup(path.parent, Manifest.parse(path.read_bytes())))
    notes = [bucket().read(name) for name in bucket().list_files(stored.NOTES)] if is_shared() else []
    for content in [*notes, *(path.read_bytes() for path in _folder().glob("saved/*.json"))]:
        with suppress(ValueError, Refused):
            note = json.loads(content)
            backups.append(Backup(Path(note["path"]), Manifest.parse(note["manifest"].encode())))
    return sorted(backups, key=lambda backup: backup.manifest.time)


def note_saved(backup: Backup) -> None:
    """Remember a file elsewhere, so that erasing a worker can point to it."""
    note = json.dumps({"path": str(backup.path), "manifest": backup.manifest.to_json()}).encode()
    name = f"{hashlib.sha256(bytes(backup.path)).hexdigest()[:16]}.json"
    if is_shared():
        bucket().upload(f"{stored.NOTES}/{name}", io.BytesIO(note))
    else:
        (notes := _folder() / "saved").mkdir(exist_ok=True)
        (notes / name).write_bytes(note)


def add_to_history(draft: Backup, occasion: Occasion) -> Path:
    """Give a finished backup its name."""
    name = f"{occasion}-{timezone.now():%Y%m%d-%H%M%S.%f}"[:-3]
    if is_shared():
        stored.store_backup(draft.path, draft.manifest, name)
        return Path(name)
    for file in [*draft.manifest.checksums, MANIFEST]:
        flush(draft.path / file)
    return draft.path.rename(_folder() / name)


def prune(occasion: Occasion, latest: Path, source: Path | None = None) -> None:
    """Delete the oldest of a kind, once what `latest` was made for has succeeded. A restore's `source` stays."""
    kept = max(settings.BACKUP_DAYS, 1) if occasion == Occasion.DAILY else KEPT_BEFORE_CHANGES
    with stored.changing_history():
        earlier = sorted(_history(f"{occasion}-{'[0-9]' * 8}-*.???") - {latest}, reverse=True)
        doomed = [old for old in earlier[kept - 1 :] if source is None or old.resolve() != source.resolve()]
        if is_shared():
            stored.delete_stored([old.name for old in doomed])
        else:
            for old in doomed:
                shutil.rmtree(old, ignore_errors=True)


def has_todays_backup() -> bool:
    return bool(_history(f"{Occasion.DAILY}-{timezone.now():%Y%m%d}-*"))


@contextmanager
def draft_folder(size: int) -> Iterator[Path]:
    """An empty folder on the data folder's disk, with room for `size` bytes. What is left in it is deleted."""
    home = Home(settings.HOME)
    home.prepare()
    home.backups.mkdir(0o700, exist_ok=True)
    lock = home.state / "backup.lock"
    with suppress(BlockingIOError), locked(lock, wait=False):
        for abandoned in home.backups.glob(f"{DRAFT}*"):
            shutil.rmtree(abandoned)
    require_room(home.backups, size)
    with locked(lock, shared=True), tempfile.TemporaryDirectory(prefix=DRAFT, dir=home.backups) as scratch:
        (draft := Path(scratch, "backup")).mkdir(0o700)
        yield draft


def _history(pattern: str) -> set[Path]:
    if is_shared():
        return {Path(name) for name in stored.stored_names() if fnmatch(name, pattern)}
    return set(_folder().glob(pattern))


def _folder() -> Path:
    return Home(settings.HOME).backups
