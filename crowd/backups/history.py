"""The backups that an installation knows of: those in its data folder, and those that it saved as files."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from crowd.backups.manifest import MANIFEST, Manifest
from crowd.hosting.home import Home
from crowd.hosting.locks import locked
from dialoguegraph.errors import Refused

KEPT_BEFORE_CHANGES = 3
DRAFT = ".unfinished-"
# Left free for the database, so that a backup is never what stops people's work.
SPARE_BYTES = 256 * 2**20


class Occasion(StrEnum):
    DAILY = "daily"
    UPGRADE = "before-upgrade"
    RESTORE = "before-restore"


@dataclass(frozen=True)
class Backup:
    path: Path
    manifest: Manifest


def known_backups() -> list[Backup]:
    """Oldest first. A saved file may since have been moved or deleted."""
    backups = []
    for path in _folder().glob(f"[!.]*/{MANIFEST}"):
        with suppress(OSError, ValueError, Refused):
            backups.append(Backup(path.parent, Manifest.parse(path.read_bytes())))
    for path in _folder().glob("saved/*.json"):
        with suppress(OSError, ValueError, Refused):
            note = json.loads(path.read_bytes())
            backups.append(Backup(Path(note["path"]), Manifest.parse(note["manifest"].encode())))
    return sorted(backups, key=lambda backup: backup.manifest.time)


def note_saved(backup: Backup) -> None:
    """Remember a file elsewhere, so that erasing a worker can point to it."""
    (notes := _folder() / "saved").mkdir(exist_ok=True)
    note = {"path": str(backup.path), "manifest": backup.manifest.to_json()}
    (notes / f"{hashlib.sha256(bytes(backup.path)).hexdigest()[:16]}.json").write_text(json.dumps(note))


def add_to_history(draft: Path, occasion: Occasion) -> Path:
    """Give a finished backup its name."""
    return draft.rename(_folder() / f"{occasion}-{timezone.now():%Y%m%d-%H%M%S.%f}"[:-3])


def prune(occasion: Occasion, latest: Path, source: Path | None = None) -> None:
    """Delete the oldest of a kind, once what `latest` was made for has succeeded. A restore's `source` stays."""
    kept = max(settings.BACKUP_DAYS, 1) if occasion == Occasion.DAILY else KEPT_BEFORE_CHANGES
    earlier = sorted(set(_folder().glob(f"{occasion}-{'[0-9]' * 8}-*.???")) - {latest}, reverse=True)
    for old in earlier[kept - 1 :]:
        if source is None or old.resolve() != source.resolve():
            shutil.rmtree(old, ignore_errors=True)


def has_todays_backup() -> bool:
    return any(_folder().glob(f"{Occasion.DAILY}-{timezone.now():%Y%m%d}-*"))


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


def require_room(folder: Path, size: int) -> None:
    needed, free = size + SPARE_BYTES, shutil.disk_usage(folder).free
    if free < needed:
        raise Refused(f"This needs {needed >> 20:,} MB free in {folder}, which has {free >> 20:,} MB. Make room there.")


def _folder() -> Path:
    return Home(settings.HOME).backups
