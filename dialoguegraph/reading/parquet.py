"""Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from dialoguegraph.errors import Refused
from dialoguegraph.reading import limits
from dialoguegraph.reading.headers import Wanted
from dialoguegraph.reading.rows import Rows, gather


def column_names(data: bytes) -> list[str]:
    with _reading():
        return parquet.read_schema(pa.BufferReader(data)).names


def read_parquet(data: bytes, wanted: Wanted) -> Rows:
    header = column_names(data)
    columns = {name: header[at] for name, at in wanted.locate(header).items()}
    with _reading():
        metadata = parquet.read_metadata(pa.BufferReader(data))
        limits.check_rows(metadata.num_rows)
        limits.check_bytes(sum(metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups)))
        # As dictionaries, so that a long text repeated in every row can be measured before it is written out.
        packed = parquet.ParquetFile(pa.BufferReader(data), read_dictionary=range(metadata.num_columns))
        table = packed.read(list(dict.fromkeys(columns.values())), use_threads=False)
        limits.check_bytes(sum(_unpacked_size(chunk) for column in table.columns for chunk in column.chunks))
        return gather(_parts(table, columns), "Parquet")


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    # A date past the year 9999 overflows, and one in nanoseconds is a ValueError.
    except (pa.ArrowException, OSError, OverflowError, ValueError) as error:
        raise Refused(f"The Parquet file cannot be read. It may be cut short or damaged: {error}") from error


def _unpacked_size(chunk: pa.Array) -> int:
    if not pa.types.is_dictionary(chunk.type):
        return chunk.nbytes
    return pc.sum(pc.binary_length(chunk.dictionary.cast(pa.string())).take(chunk.indices)).as_py() or 0


def _parts(table: pa.Table, columns: dict[str, str]) -> Iterator[tuple[Any, dict[str, Any]]]:
    start = 1
    for batch in table.to_batches(50_000):
        numbers = np.arange(start, start := start + batch.num_rows)
        yield np.column_stack([numbers, 0 * numbers]), {name: _cells(batch[own]) for name, own in columns.items()}


def _cells(column: pa.Array) -> Any:
    if not pa.types.is_dictionary(column.type):
        return column.to_pylist()
    texts = column.dictionary_decode().cast(pa.string())
    texts.validate(full=True)
    return texts
