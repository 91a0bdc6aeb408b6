"""Any table in any of the table formats."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import pyarrow as pa

from dialoguegraph.errors import Refused
from dialoguegraph.writing.jsonl import jsonl_chunks
from dialoguegraph.writing.parquet import parquet_chunks
from dialoguegraph.writing.spreadsheets import csv_chunks, xlsx_chunks
from dialoguegraph.writing.whole import save_chunks

FORMATS: dict[str, Callable[[Iterable[pa.RecordBatch], pa.Schema], Iterator[bytes]]] = {
    "jsonl": jsonl_chunks,
    "parquet": parquet_chunks,
    "csv": csv_chunks,
    "xlsx": xlsx_chunks,
}


def table_chunks(table: pa.Table, format: str) -> Iterator[bytes]:
    return FORMATS[checked_format(format)](table.to_batches(20_000), table.schema)


def save_table(table: pa.Table, path: Path, default_format: str = "csv") -> None:
    """Write a file, whole or not at all, in the format that its name gives."""
    save_chunks(table_chunks(table, format_of(path) or default_format), path)


def format_of(path: Path) -> str | None:
    """The table format that a file's name stands for, if any. A final `.gz` does not count."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix[1:]
    return suffix if suffix in FORMATS else None


def checked_format(format: str) -> str:
    if format not in FORMATS:
        raise Refused(f"There is no table format called {format!r}. Choose from {', '.join(FORMATS)}.", field="format")
    return format
