"""Moving many rows between PostgreSQL and Arrow with COPY. Any text survives, and null stays apart from empty."""

import io
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import IO, Any

import pyarrow as pa
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import QuerySet
from pyarrow import csv

from crowd.graph.spool import read_while_filled

Parameters = Sequence[Any] | Mapping[str, Any] | None

BLOCK_BYTES = 1 << 20
BLOCK_ROWS = 20_000


def copy_out(query: QuerySet | str, schema: pa.Schema, params: Parameters = None) -> Iterator[pa.RecordBatch]:
    """The rows of a `values_list` query, or of SQL with `params`, as batches whose columns are those of `schema`.

    The query runs now, into a temporary file. So the batches may be read after the transaction has ended or between
    other queries, and a slow reader holds nothing open in the database.
    """
    spool = tempfile.TemporaryFile(buffering=1 << 18)  # noqa: SIM115 (the iterator closes it)
    _copy_to(spool, connection, _copy_statement(query, params))
    spool.seek(0)
    return _parse(spool, schema)


def copy_out_meanwhile(query: QuerySet, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """What `copy_out` gives inside `frozen()`, but the first batches can be read while the database sends the rest.

    A second connection runs the query at this transaction's moment, and closes as soon as it has all the rows.
    """
    statement = _copy_statement(query)
    with connection.cursor() as cursor:
        cursor.execute("SELECT current_setting('transaction_read_only')::boolean")
        if not cursor.fetchone()[0]:
            # No other connection can see what this transaction has written.
            return copy_out(query, schema)
        cursor.execute("SELECT pg_export_snapshot()")
        (moment,) = cursor.fetchone()
    second = connection.copy()
    second.inc_thread_sharing()
    with second.cursor() as cursor:
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET TRANSACTION SNAPSHOT %s", [moment])

    def fill(spool: IO[bytes]) -> None:
        with closing(second):
            _copy_to(spool, second, statement)

    return _parse(read_while_filled(fill), schema)


def read_table(query: QuerySet | str, schema: pa.Schema, params: Parameters = None) -> pa.Table:
    """All that `copy_out` gives, in memory."""
    return pa.Table.from_batches(copy_out(query, schema, params), schema)


def copy_in(table_name: str, rows: pa.Table) -> None:
    """Append rows to a database table. Their column names are the database's; other columns get their defaults."""
    quote = connection.ops.quote_name
    sql = f"COPY {quote(table_name)} ({', '.join(map(quote, rows.column_names))}) FROM STDIN (FORMAT csv)"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.copy_expert(sql, _CsvSource(rows.to_batches(BLOCK_ROWS)))


def _copy_statement(query: QuerySet | str, params: Parameters = None) -> str:
    try:
        sql, params = (query, params) if isinstance(query, str) else query.query.sql_with_params()
    except EmptyResultSet:
        sql = "SELECT WHERE false"
    with connection.cursor() as cursor:
        return f"COPY ({cursor.mogrify(sql, params).decode()}) TO STDOUT (FORMAT csv)"


def _copy_to(spool: IO[bytes], database: BaseDatabaseWrapper, statement: str) -> None:
    with database.cursor() as cursor, database.wrap_database_errors:
        cursor.copy_expert(statement, spool)


class _CsvSource:
    """What psycopg2 reads from. It sends whatever `read` returns, so each call gives one whole batch."""

    def __init__(self, batches: Iterable[pa.RecordBatch]) -> None:
        self.batches = (batch for batch in batches if batch.num_rows)

    def read(self, size: int) -> bytes:
        block = io.BytesIO()
        if (batch := next(self.batches, None)) is not None:
            # Arrow quotes every string and leaves null bare, which is how COPY tells them apart.
            csv.write_csv(batch, block, csv.WriteOptions(include_header=False))
        return block.getvalue()

    readline = read


def _parse(spool: IO[bytes], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    parsing = csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False)
    converting = csv.ConvertOptions(
        column_types=schema,
        null_values=[""],
        strings_can_be_null=True,
        quoted_strings_can_be_null=False,
        true_values=["t"],
        false_values=["f"],
        check_utf8=False,
    )
    with spool:
        for block in _whole_rows(spool):
            reading = csv.ReadOptions(column_names=schema.names, skip_rows=1, block_size=len(block), use_threads=False)
            yield from csv.read_csv(pa.BufferReader(block), reading, parsing, converting).cast(schema).to_batches()


def _whole_rows(spool: IO[bytes]) -> Iterator[bytes]:
    """Blocks that end where a row does. Arrow's own streaming reads far ahead, and fails on a very long row."""
    while start := spool.read(BLOCK_BYTES):
        # The first line is there to be skipped: Arrow would take a text's leading U+FEFF for a byte order mark.
        parts = [b"-\n", start, spool.readline()]
        quotes = start.count(b'"') + parts[-1].count(b'"')
        while quotes % 2:
            parts.append(spool.readline())
            quotes += parts[-1].count(b'"')
        yield b"".join(parts)
