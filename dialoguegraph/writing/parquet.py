"""Parquet, with a declared schema."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from dialoguegraph.writing.sink import Sink

GROUP_ROWS = 20_000
GROUP_BYTES = 16 << 20


class ParquetOutput:
    """Writes row groups of one length, however the rows were batched. Very long rows cut a group short."""

    def __init__(self, target: Path | Sink, schema: pa.Schema) -> None:
        self.writer = pq.ParquetWriter(target, schema, compression="zstd", compression_level=1)
        self.held = schema.empty_table()
        self.rows = 0

    def write(self, batch: pa.RecordBatch) -> None:
        self.rows += batch.num_rows
        self.held = pa.concat_tables([self.held, pa.table(batch.cast(self.held.schema))])
        while self.held.num_rows >= GROUP_ROWS or self.held.nbytes > GROUP_BYTES:
            self._write_group()

    def close(self) -> None:
        if self.held.num_rows:
            self._write_group()
        self.writer.close()

    def _write_group(self) -> None:
        group = self.held[:GROUP_ROWS].combine_chunks()
        self.writer.write_table(group)
        self.held = pa.Table.from_batches(self.held[group.num_rows :].to_batches(), self.held.schema)


def parquet_chunks(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> Iterator[bytes]:
    sink = Sink()
    output = ParquetOutput(sink, schema)
    for batch in batches:
        output.write(batch)
        yield sink.drain()
    output.close()
    yield sink.drain()
