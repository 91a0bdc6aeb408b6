"""Any table in any of the table formats."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import pyarrow as pa

from dialoguegraph.writing.catalogue import format_of
from dialoguegraph.writing.jsonl import jsonl_chunks
from dialoguegraph.writing.parquet import parquet_chunks
from dialoguegraph.writing.spreadsheets import csv_chunks, xlsx_chunks
from dialoguegraph.writing.whole import save_chunks

WRITERS: dict[str, Callable[[Iterable[pa.RecordBatch], pa.Schema], Iterator[bytes]]] = {
    "jsonl": jsonl_chunks,
    "parquet": parquet_chunks,
    "csv": csv_chunks,
    "xlsx": xlsx_chunks,
}


def table_chunks(table: pa.Table, format: str) -> Iterator[bytes]:
    return WRITERS[format](table.to_batches(20_000), table.schema)


def save_table(table: pa.Table, path: Path) -> None:
    """Write a file, whole or not at all, in the format that its name gives, or else as CSV."""
    save_chunks(table_chunks(table, format_of(path) or "csv"), path)
