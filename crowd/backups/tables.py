"""The database's rows as gzipped CSV, a file for each table.

The migrations make the tables again. So, unlike pg_dump's, these files need no program that matches the server's
version, and hold no SQL to run. Nothing here uses the models: the tables may be older or newer than the code.
"""

import gzip
import io
from pathlib import Path
from typing import Any

from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from crowd.hosting.schema import APPS, migrate
from dialoguegraph.progress import stepping

BLOCK_BYTES = 1 << 20
ENDING = ".csv.gz"
# Their rows are about the installation that they are in, so a backup holds none.
LOCAL_TABLES = ("crowd_errand", "crowd_sharedstorage")


def query(sql: str, *parameters: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall() if cursor.description else []


def own_tables() -> list[str]:
    """An outside database may hold other programs' tables too."""
    names = connection.introspection.table_names()
    return [name for name in names if name.startswith("crowd_") or name == "django_session"]


def project_slugs() -> list[str]:
    if "crowd_project" not in own_tables():
        return []
    return [slug for (slug,) in query("SELECT slug FROM crowd_project ORDER BY slug")]


def contents() -> str:
    """What would be lost with the tables, in words. Empty if there is nothing."""
    if projects := project_slugs():
        return f"projects here already: {', '.join(projects)}"
    kinds, present = {"crowd_admin": "admins", "crowd_endpoint": "outside endpoints"}, own_tables()
    found = [kind for table, kind in kinds.items() if table in present and query(f"SELECT 1 FROM {table} LIMIT 1")]
    return f"{' and '.join(found)} here already" if found else ""


def tables_size() -> int:
    """Without indexes. The files are smaller still."""
    return int(query("SELECT sum(pg_table_size(name)) FROM unnest(%s::regclass[]) name", own_tables())[0][0] or 0)


def last_migrations() -> dict[str, str]:
    return {app: name for app, name in sorted(MigrationRecorder(connection).applied_migrations()) if app in APPS}


def last_ids() -> dict[str, int]:
    last = {table: query("SELECT pg_sequence_last_value(%s)", name)[0][0] for table, name in _sequences().items()}
    return {table: value for table, value in last.items() if value}


def dump_tables(folder: Path) -> None:
    folder.mkdir()
    for table in stepping(own_tables(), "Saving tables"):
        # psycopg2 writes row by row, which is slow straight into gzip.
        packed = gzip.GzipFile(folder / f"{table}{ENDING}", "wb", compresslevel=1, mtime=0)
        with io.BufferedWriter(packed, BLOCK_BYTES) as file:
            rows = f"(TABLE {table} LIMIT 0)" if table in LOCAL_TABLES else table
            _copy(f"COPY {rows} TO STDOUT (FORMAT csv, HEADER)", file)


def replace_tables(folder: Path, migrations: dict[str, str], ids: dict[str, int]) -> None:
    """Make the tables as they were then, fill them, and bring them up to date. The caller holds a transaction."""
    _drop_tables()
    migrate(migrations)
    # A migration that adds a foreign key leaves it immediate, and tables are filled in no particular order.
    query("SET CONSTRAINTS ALL DEFERRED")
    for table in stepping(own_tables(), "Restoring tables"):
        with gzip.open(folder / f"{table}{ENDING}") as file:
            header = file.readline().decode().strip().split(",")
            columns = ", ".join('"' + name.replace('"', "") + '"' for name in header)
            _copy(f"COPY {table} ({columns}) FROM STDIN (FORMAT csv)", file)
        query(f"ANALYZE {table}")
    for table, name in _sequences().items():
        if table in ids:
            query("SELECT setval(%s, %s)", name, ids[table])
    # A table with checks still pending could not be altered.
    connection.check_constraints()
    migrate()


def _drop_tables() -> None:
    if tables := own_tables():
        triggers = (
            "SELECT tgfoid::regproc::text FROM pg_trigger WHERE tgrelid = ANY(%s::regclass[]) AND NOT tgisinternal"
        )
        functions = set(query(triggers, tables))
        query(f"DROP TABLE {', '.join(tables)}")
        for (function,) in functions:
            query(f"DROP FUNCTION {function}")
        MigrationRecorder(connection).migration_qs.filter(app__in=APPS).delete()


def _sequences() -> dict[str, str]:
    with connection.cursor() as cursor:
        found = [each for table in own_tables() for each in connection.introspection.get_sequences(cursor, table)]
    return {sequence["table"]: sequence["name"] for sequence in found}


def _copy(statement: str, file: io.BufferedIOBase) -> None:
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.copy_expert(statement, file, BLOCK_BYTES)
