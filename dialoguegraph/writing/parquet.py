"""Parquet, with a declared schema."""

from collections.abc import Iterable, Iterator
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

GROUP_ROWS = 20_000
GROUP_BYTES = 32 << 20


def write_parquet(batches: Iterable[pa.RecordBatch], schema: pa.Schema, out: IO[bytes]) -> None:
    with pq.ParquetWriter(out, schema, compression="zstd", compression_level=1) as writer:
        for group in _row_groups(batches, schema):
            writer.write_table(group)


def _row_groups(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> Iterator[pa.Table]:
    """Groups of a fixed length, so that the file does not depend on the batching. Very long rows cut one short."""
    held = schema.empty_table()
    for batch in batches:
        held = pa.concat_tables([held, pa.table(batch.cast(schema))])
        while held.num_rows >= GROUP_ROWS or held.nbytes > GROUP_BYTES:
            yield held[:GROUP_ROWS].combine_chunks()
            held = held[GROUP_ROWS:]
    if held.num_rows:
        yield held.combine_chunks()
