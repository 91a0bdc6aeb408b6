"""Keeping the tables in step with the code."""

import pkgutil
import sys
from collections.abc import Mapping
from pathlib import Path

from django.core.management import call_command
from django.db import DatabaseError, connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from crowd import migrations
from dialoguegraph.errors import Refused

MIGRATION_LOCK = 0x6D69677261746573
# Ours go last: once they are recorded, other commands take the whole schema to be there.
APPS = ("sessions", "crowd")


def known_migrations() -> set[str]:
    return {module.name for module in pkgutil.iter_modules(migrations.__path__)}


def update_schema() -> None:
    """Back up and migrate if the database is behind. Either every migration is applied, or none."""
    if not _is_behind():
        return
    with connection.cursor() as cursor:
        # Commands that start together, on any machine, take turns.
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    try:
        if _is_behind():
            _upgrade()
    finally:
        connection.close()


def migrate(up_to: Mapping[str, str] | None = None) -> None:
    """Apply each app's migrations: all, or up to the one named."""
    for app in APPS:
        call_command("migrate", app, *([up_to[app]] if up_to else []), verbosity=0, skip_checks=True)


def _is_behind() -> bool:
    """Comparing names spares every other command from loading the migrations."""
    applied = {name for app, name in MigrationRecorder(connection).applied_migrations() if app == "crowd"}
    if applied - known_migrations():
        raise Refused(
            "This data was written by a newer version of DialogueGraph. Upgrade to use it, or restore a backup from "
            "before the upgrade."
        )
    return applied != known_migrations()


def _upgrade() -> None:
    from crowd.backups.history import Occasion, prune

    backup = _back_up()
    try:
        with transaction.atomic():
            migrate()
    except DatabaseError as error:
        raise Refused(f"The data could not be upgraded, and is as it was: {str(error).strip()}") from error
    if backup:
        prune(Occasion.UPGRADE, backup)


def _back_up() -> Path | None:
    from crowd.backups.history import Occasion
    from crowd.backups.tables import contents

    if not contents():
        return None
    from crowd.backups.taking import keep_backup

    try:
        backup = keep_backup(Occasion.UPGRADE)
    except (Refused, OSError) as error:
        raise Refused(f"The data was not upgraded, because it could not be backed up first. {error}") from error
    lines = [f"Upgrading the data. A backup from before is in {backup.path}.", *backup.manifest.warnings]
    print("\n".join(lines), file=sys.stderr)
    return backup.path
