"""The files that the database's rows refer to. They never change, so a backup in the data folder shares them."""

import os
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from django.conf import settings
from django.db import transaction

from crowd.backups.manifest import Held
from crowd.backups.tables import query
from crowd.storage.files import fetch, release
from dialoguegraph.recipes import EVENTS_FILE

_FOLDERS = """
    SELECT 'snapshots/' || replace(path::text, '-', ''), project_id, name, created_at FROM crowd_snapshot UNION ALL
    SELECT 'models/' || path, project_id, name, created_at FROM crowd_trainedmodel UNION ALL
    SELECT 'jobs/' || path, project_id, id::text, created_at FROM crowd_job WHERE state = 'done'
"""


def job_folders() -> set[str]:
    """Where each job keeps its work, on disk and in a shared storage."""
    return {f"{place}/{path}" for (path,) in query("SELECT path FROM crowd_job") for place in ("jobs", "checkpoints")}


def fetch_folders(pooled: Collection[str]) -> None:
    """Do the downloading before `gather_files`, which keeps snapshots and models from being added or deleted."""
    for folder, *_ in query(_FOLDERS):
        if folder not in pooled and not folder.startswith("jobs/"):
            fetch(Path(settings.MEDIA_ROOT, folder))


def gather_files(target: Path, pooled: Collection[str]) -> tuple[list[Held], list[str]]:
    """Share every snapshot, model and finished job's log with `target`. It must begin its transaction.

    The `pooled` folders are held without that. Returns what is held, and the snapshots and models whose files are gone.
    """
    held: list[Held] = []
    missing: list[str] = []
    start = transaction.savepoint()
    # This comes before the first query, which fixes the transaction's moment. So no folder that the rows name can be
    # deleted until it has been shared.
    query("LOCK TABLE crowd_snapshot, crowd_trainedmodel IN SHARE MODE")
    for folder, project, name, created_at in query(_FOLDERS):
        kind = folder.partition("/")[0].removesuffix("s")
        if folder in pooled or _share_folder(folder, target) or kind == "job":
            held.append({"folder": folder, "project": project, "name": name, "created_at": created_at.isoformat()})
        else:
            missing.append(f"the {kind} {name} ({folder})")
    transaction.savepoint_rollback(start)
    return held, missing


def _share_folder(folder: str, target: Path) -> bool:
    """False if it has no files."""
    files = list(filter(Path.is_file, _fetch_paths(folder)))
    for path in files:
        share(path, target / path.relative_to(settings.MEDIA_ROOT))
    return bool(files)


def _fetch_paths(folder: str) -> Iterable[Path]:
    source = Path(settings.MEDIA_ROOT, folder)
    if not folder.startswith("jobs/"):
        return fetch(source).rglob("*")
    # What is here may be from an attempt that another machine overtook.
    release(source)
    # A job that has just finished is still deleting its checkpoints.
    return [fetch(source) / name for name in ("log.txt", EVENTS_FILE)]


def share(source: Path, target: Path) -> None:
    """Give a file a second name, which takes no room, or else copy it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
