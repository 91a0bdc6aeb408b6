"""Bringing back everything in a backup. Until the database's one commit, a failure loses nothing."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.core.cache import cache
from django.db import DatabaseError, transaction

from crowd.actions.log import Subject, record
from crowd.backups import tables
from crowd.backups.files import job_folders
from crowd.backups.history import Backup, Occasion, prune
from crowd.backups.manifest import FILES, NEWER, SECRET, TABLES, Manifest
from crowd.backups.taking import keep_backup
from crowd.backups.unpacking import read_manifest, unpacked
from crowd.hosting.addresses import APPLICATION
from crowd.hosting.home import Home
from crowd.hosting.schema import MIGRATION_LOCK, known_migrations
from crowd.hosting.services import running_database
from crowd.hosting.serving import serving_alone
from crowd.storage.files import publish, release, remove
from crowd.storage.pairing import is_foreign_storage, record_storage
from crowd.storage.secret import offer_key, replace_key
from dialoguegraph.errors import Refused
from dialoguegraph.progress import stepping


@dataclass
class Restored:
    manifest: Manifest
    # The data that it replaced.
    earlier: Backup | None
    # False if SECRET_KEY overrides the backup's key with another.
    same_secret: bool


def restore_backup(path: Path, *, replace: bool = False) -> Restored:
    """The data that is here may be of any version, so that an upgrade can be undone."""
    manifest, home = read_manifest(path), Home(settings.HOME)
    if manifest.migrations["crowd"] not in known_migrations():
        raise Refused(NEWER)
    with serving_alone(home), running_database():
        if (contents := tables.contents()) and not replace:
            raise Refused(
                f"There are {contents}. Add --replace to put the backup in their place, or set DIALOGUEGRAPH_HOME to a "
                "new folder."
            )
        if not replace and is_foreign_storage():
            raise Refused(
                f"{settings.STORAGE} already holds an installation's files, and two databases must never share them. "
                "If that installation is gone, add --replace. For a copy of it, name an empty bucket or folder."
            )
        with unpacked(path, manifest) as folder:
            _require_no_other_users()
            offer_key()
            earlier = keep_backup(Occasion.RESTORE) if contents else None
            earlier_jobs = job_folders() if contents else set()
            secret = (folder / SECRET).read_text()
            _replace_data(folder, manifest)
            replace_key(secret)
            record(None, Subject.EXPORTS, f"Restored the backup of {manifest.time:%Y-%m-%d %H:%M} UTC.")
        undone_jobs = earlier_jobs - job_folders()
    _clear_leftovers(manifest, earlier, undone_jobs)
    if earlier:
        prune(Occasion.RESTORE, earlier.path, source=path)
    return Restored(manifest, earlier, same_secret=os.environ.get("SECRET_KEY", "") in ("", secret))


def _require_no_other_users() -> None:
    others = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    if tables.query(f"SELECT EXISTS ({others} AND application_name = %s)", APPLICATION)[0][0]:
        raise Refused("Another server, worker or command is using the database. Stop it, then restore.")


def _replace_data(folder: Path, manifest: Manifest) -> None:
    try:
        with transaction.atomic():
            tables.query("SELECT pg_advisory_xact_lock(%s)", MIGRATION_LOCK)
            tables.replace_tables(folder / TABLES, manifest.migrations, manifest.last_ids)
            record_storage()
            # No folder's name is used twice, so these take the place of nothing but themselves.
            for file in list(filter(Path.is_file, (folder / FILES).rglob("*"))):
                target = Path(settings.MEDIA_ROOT, file.relative_to(folder / FILES))
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(file, target)
            for held in stepping(manifest.held, "Storing files"):
                publish(Path(settings.MEDIA_ROOT, held["folder"]))
                release(Path(settings.MEDIA_ROOT, held["folder"]))
    except DatabaseError as error:
        raise Refused(f"The database did not take the backup, and is as it was: {str(error).strip()}") from error


def _clear_leftovers(manifest: Manifest, earlier: Backup | None, undone_jobs: set[str]) -> None:
    """Of the replaced data's folders, only those go that its own backup holds, and those of jobs that are gone."""
    replaced = {held["folder"] for held in earlier.manifest.held} if earlier else set()
    # Errands and uploads are filed under projects' numbers, which may now be other projects'.
    for folder in replaced - {held["folder"] for held in manifest.held} | undone_jobs | {"errands", "uploads"}:
        remove(Path(settings.MEDIA_ROOT, folder))
    cache.clear()
