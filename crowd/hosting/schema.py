"""Keeping the tables in step with the code."""

import pkgutil

from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from crowd import migrations
from dialoguegraph.errors import Refused

MIGRATION_LOCK = 0x6D69677261746573


def update_schema() -> None:
    """Migrate if the database is behind. Comparing names spares every other command from loading the migrations."""
    known = {module.name for module in pkgutil.iter_modules(migrations.__path__)}
    applied = {name for app, name in MigrationRecorder(connection).applied_migrations() if app == "crowd"}
    if applied - known:
        raise Refused("This data was written by a newer version of DialogueGraph. Upgrade to use it.")
    if known - applied:
        _migrate()


def _migrate() -> None:
    with connection.cursor() as cursor:
        # Commands that start together, on any machine, take turns.
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    try:
        # Ours go last: once they are recorded, other commands take the whole schema to be there.
        for app in ("sessions", "crowd"):
            call_command("migrate", app, verbosity=0, skip_checks=True)
    finally:
        connection.close()
