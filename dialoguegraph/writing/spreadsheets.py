"""CSV and XLSX, in which no cell can run as a formula. A list becomes a cell of JSON."""

import codecs
import tempfile
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from dialoguegraph import formulas
from dialoguegraph.errors import Refused
from dialoguegraph.progress import counted
from dialoguegraph.writing.jsonl import as_json
from dialoguegraph.writing.sink import Sink, chunks_of

EXCEL_ROWS = 1_048_576
EXCEL_CHARACTERS = 32_767


def csv_chunks(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> Iterator[bytes]:
    sink = Sink()
    # Without the mark, Excel reads UTF-8 as the system's legacy encoding.
    sink.write(codecs.BOM_UTF8)
    names = formulas.escape(pa.array(schema.names)).to_pylist()
    header = pa.schema(zip(names, _cells_schema(schema).types, strict=True))
    with csv.CSVWriter(sink, header) as writer:
        for batch in batches:
            columns = [formulas.escape(cells) if cells.type == pa.string() else cells for cells in _cells(batch)]
            writer.write(pa.record_batch(columns, schema=header))
            yield sink.drain()
    yield sink.drain()


def xlsx_chunks(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> Iterator[bytes]:
    from dialoguegraph.writing.workbook import write_workbook

    with tempfile.TemporaryFile() as file:
        checked = _within_excel(batches, _cells_schema(schema))
        rows = (row for batch in checked for row in zip(*(cells.to_pylist() for cells in batch.columns), strict=True))
        write_workbook(schema.names, rows, file)
        file.seek(0)
        yield from chunks_of(file)


def _within_excel(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """The batches as cells. Writing a sheet is slow, so all of them are checked before the first is given."""
    with tempfile.TemporaryFile() as spool:
        rows = 1
        with pa.ipc.new_stream(spool, schema) as writer:
            for batch in batches:
                cells = pa.record_batch(_cells(batch), schema=schema)
                _check_fit(cells, rows)
                writer.write(cells)
                rows += cells.num_rows
        spool.seek(0)
        yield from counted(pa.ipc.open_stream(spool), "Writing the sheet", rows - 1)


def _check_fit(cells: pa.RecordBatch, rows_above: int) -> None:
    if rows_above + cells.num_rows > EXCEL_ROWS:
        raise Refused(f"An Excel sheet holds at most {EXCEL_ROWS:,} rows. Export as Parquet instead.", field="format")
    for name, column in zip(cells.schema.names, cells.columns, strict=True):
        if column.type != pa.string():
            continue
        for row in pc.indices_nonzero(pc.greater(pc.binary_length(column), EXCEL_CHARACTERS)).to_pylist():
            # Excel counts in UTF-16, where an emoji is two.
            if len(column[row].as_py().encode("utf-16-le")) > 2 * EXCEL_CHARACTERS:
                raise Refused(
                    f"An Excel cell holds at most {EXCEL_CHARACTERS:,} characters, and `{name}` in row "
                    f"{rows_above + row + 1:,} has more. Export as Parquet instead.",
                    field="format",
                )


def _cells(batch: pa.RecordBatch) -> list[pa.Array]:
    return [
        as_json(column) if pa.types.is_list(column.type) else column.cast(_cell_type(column.type))
        for column in batch.columns
    ]


def _cells_schema(schema: pa.Schema) -> pa.Schema:
    return pa.schema((field.name, _cell_type(field.type)) for field in schema)


def _cell_type(kind: pa.DataType) -> pa.DataType:
    is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    return kind if is_number or pa.types.is_boolean(kind) else pa.string()
