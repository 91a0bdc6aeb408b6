"""The database's side of an import: one at a time in a project, looking up many ids, and loading many rows."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from django.db import connection, transaction
from django.db.models import Model, QuerySet
from django.db.models.expressions import RawSQL

from crowd.graph.bulk import copy_in, read_table
from crowd.graph.models import Utterance
from crowd.projects.models import Project
from crowd.work.locks import lock_reshaping
from dialoguegraph.progress import counted

COPY_ROWS = 50_000
# Fewer rows than this change no query plan.
ANALYZE_FROM = 1_000


@contextmanager
def importing(project: Project) -> Iterator[None]:
    """One transaction, during which workers go on, but no other import or removal changes the project."""
    with transaction.atomic():
        lock_reshaping(project)
        project.refresh_from_db(fields=["own_acts"])
        yield


@contextmanager
def utterances_named(project: Project, keys: pa.ChunkedArray) -> Iterator[QuerySet[Utterance]]:
    """The project's utterances that have one of these ids, as a query that is valid inside the block."""
    if not project.utterances.exists():
        yield project.utterances.none()
        return
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute('CREATE TEMPORARY TABLE named (key text COLLATE "C")')
        copy_in("named", pa.table({"key": pc.unique(keys).drop_null()}))
        cursor.execute("ANALYZE named")
        yield project.utterances.filter(key__in=RawSQL("SELECT key FROM named", []))
        cursor.execute("DROP TABLE named")


def read_fields(query: QuerySet, **fields: tuple[str, pa.DataType]) -> pa.Table:
    """A query as a table, given `column=(field, type)`."""
    schema = pa.schema({column: kind for column, (_, kind) in fields.items()})
    return read_table(query.values_list(*(field for field, _ in fields.values())), schema)


def new_ids(model: type[Model], count: int) -> np.ndarray:
    """Rising ids. Workers draw from the same sequence meanwhile, so they need not be consecutive."""
    sql = "SELECT nextval((SELECT pg_get_serial_sequence(%s, 'id')::regclass)) FROM generate_series(1, %s)"
    return read_table(sql, pa.schema({"id": pa.int64()}), [model._meta.db_table, count])["id"].to_numpy()


def load(model: type[Model], project: Project, rows: pa.Table) -> None:
    rows = rows.append_column("project_id", pa.repeat(project.pk, len(rows)))
    for part in counted((rows.slice(at, COPY_ROWS) for at in range(0, len(rows), COPY_ROWS)), "Storing", len(rows)):
        copy_in(model._meta.db_table, part)
    if len(rows) >= ANALYZE_FROM:
        transaction.on_commit(lambda: _analyze(model))


def _analyze(model: type[Model]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"ANALYZE {connection.ops.quote_name(model._meta.db_table)}")


def delete(model: type[Model], ids: pa.ChunkedArray) -> None:
    for start in range(0, len(ids), COPY_ROWS):
        model._default_manager.filter(pk__in=ids.slice(start, COPY_ROWS).to_pylist()).delete()
