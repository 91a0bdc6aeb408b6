"""Backing up while people work. Call these outside a transaction, so that they see one moment."""

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from crowd.actions.log import Subject, record
from crowd.backups import tables
from crowd.backups.files import fetch_folders, gather_files
from crowd.backups.history import Backup, Occasion, add_to_history, draft_folder, has_todays_backup, note_saved, prune
from crowd.backups.manifest import FILES, MANIFEST, SECRET, TABLES, Checksum, Manifest, checksum_of
from crowd.backups.stored import changing_history, pooled_folders
from crowd.graph.moment import frozen
from crowd.graph.text import storable
from crowd.hosting.disk import flush
from crowd.storage.copies import require_room
from crowd.storage.files import is_shared
from dialoguegraph.errors import Refused
from dialoguegraph.progress import stepping
from dialoguegraph.writing.whole import draft_of


def keep_backup(occasion: Occasion) -> Backup:
    """Add a backup to the history. Whoever makes one before a change calls `prune` afterwards."""
    with changing_history(), _drafted(pooled_folders() if is_shared() else {}) as draft:
        path = add_to_history(draft, occasion)
    if occasion == Occasion.DAILY:
        prune(occasion, path)
    return Backup(path, draft.manifest)


def keep_daily_backup(*, if_due: bool) -> Backup | None:
    """`if_due` is how a schedule asks: nothing is made if today's is there, and no admin's action is logged."""
    with changing_history():
        if if_due and has_todays_backup():
            return None
        backup = keep_backup(Occasion.DAILY)
    if not if_due:
        record(None, Subject.EXPORTS, f"Made the backup {backup.path.name}.")
    return backup


def save_backup(path: Path) -> Backup:
    """Write a backup as one ZIP file, whole or not at all. It replaces nothing but an earlier backup."""
    if path.exists() and not _is_backup_file(path):
        raise Refused(f"{path} exists and is not a backup file. Give another name.")
    with _drafted({}) as draft, draft_of(path) as file:
        require_room(file.parent, draft.manifest.size)
        file.touch(0o600)
        with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
            for name in stepping([MANIFEST, *draft.manifest.checksums], "Writing files"):
                archive.write(draft.path / name, name)
        flush(file)
    note_saved(backup := Backup(path.resolve(), draft.manifest))
    record(None, Subject.EXPORTS, f"Saved a backup as {storable(str(backup.path))}.")
    return backup


@contextmanager
def _drafted(pooled: Mapping[str, dict[str, Checksum]]) -> Iterator[Backup]:
    """The manifest lists the files of the `pooled` folders, but the draft lacks them."""
    with draft_folder(tables.tables_size()) as folder:
        fetch_folders(pooled)
        with frozen():
            held, missing = gather_files(folder / FILES, pooled)
            created_at = timezone.now().isoformat()
            projects, migrations, last_ids = tables.project_slugs(), tables.last_migrations(), tables.last_ids()
            tables.dump_tables(folder / TABLES)
        (folder / SECRET).write_text(str(settings.SECRET_KEY))
        files = stepping(sorted(filter(Path.is_file, folder.rglob("*"))), "Reading files")
        checksums = {path.relative_to(folder).as_posix(): checksum_of(path) for path in files}
        for each in held:
            checksums |= pooled.get(each["folder"], {})
        manifest = Manifest(created_at, settings.PUBLIC_URL, projects, migrations, last_ids, held, checksums, missing)
        (folder / MANIFEST).write_text(manifest.to_json())
        yield Backup(folder, manifest)


def _is_backup_file(path: Path) -> bool:
    return path.is_file() and zipfile.is_zipfile(path) and zipfile.Path(path, MANIFEST).exists()
