"""The files that the database's rows refer to. They never change, so a backup in the data folder shares them."""

import os
import shutil
from pathlib import Path

from django.conf import settings
from django.db import transaction

from crowd.backups.manifest import Held
from crowd.backups.tables import fetch
from dialoguegraph.recipes import EVENTS_FILE

_FOLDERS = """
    SELECT 'snapshots/' || replace(path::text, '-', ''), project_id, name, created_at FROM crowd_snapshot UNION ALL
    SELECT 'models/' || path, project_id, name, created_at FROM crowd_trainedmodel UNION ALL
    SELECT 'jobs/' || path, project_id, id::text, created_at FROM crowd_job WHERE state = 'done'
"""


def gather_files(target: Path) -> tuple[list[Held], list[str]]:
    """Share every snapshot, model and finished job's log with `target`. It must begin its transaction.

    Returns what is held, and the snapshots and models whose files are gone.
    """
    held: list[Held] = []
    missing: list[str] = []
    start = transaction.savepoint()
    # This comes before the first query, which fixes the transaction's moment. So no folder that the rows name can be
    # deleted until it has been shared.
    fetch("LOCK TABLE crowd_snapshot, crowd_trainedmodel IN SHARE MODE")
    for folder, project, name, created_at in fetch(_FOLDERS):
        source = Path(settings.MEDIA_ROOT, folder)
        kind = folder.partition("/")[0].removesuffix("s")
        # A job that has just finished is still deleting its checkpoints.
        paths = [source / "log.txt", source / EVENTS_FILE] if kind == "job" else source.rglob("*")
        files = list(filter(Path.is_file, paths))
        if not files and kind != "job":
            missing.append(f"the {kind} {name} ({folder})")
            continue
        for path in files:
            share(path, target / folder / path.relative_to(source))
        held.append({"folder": folder, "project": project, "name": name, "created_at": created_at.isoformat()})
    transaction.savepoint_rollback(start)
    return held, missing


def share(source: Path, target: Path) -> None:
    """Give a file a second name, which takes no room, or else copy it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def flush(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
