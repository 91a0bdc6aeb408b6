"""Named columns from a table in any format."""

from collections.abc import Sequence
from pathlib import Path

from dialoguegraph.errors import Refused
from dialoguegraph.reading.delimited import read_delimited
from dialoguegraph.reading.headers import Wanted
from dialoguegraph.reading.parquet import read_parquet
from dialoguegraph.reading.records import read_records, records_of
from dialoguegraph.reading.rows import Rows
from dialoguegraph.reading.source import Kind, Source, load
from dialoguegraph.reading.workbook import read_workbook


def read_columns(path: Path | str, required: Sequence[str], optional: Sequence[str] = (), language: str = "en") -> Rows:
    """Read columns as text from CSV, TSV, XLSX, JSON Lines or Parquet, gzipped or not.

    Names match in any letter case and spacing, and `"label|act"` accepts either name and returns the first.
    `language` says which legacy encoding a CSV may be in. Empty rows are skipped and empty cells are null.
    """
    wanted = Wanted(required, optional)
    rows = read_table(load(path), wanted, language)
    # A file without rows has the required columns too.
    return rows.with_columns(**{name: rows[name] for name in wanted.missing(rows.table.column_names)})


def read_table(source: Source, wanted: Wanted, language: str) -> Rows:
    match source.kind:
        case Kind.JSON:
            return read_records(records_of(source.data), wanted, "JSON Lines")
        case Kind.PARQUET:
            return read_parquet(source.data, wanted)
        case Kind.WORKBOOK:
            return read_workbook(source.data, wanted)
        case Kind.DELIMITED:
            return read_delimited(source.data, wanted, language)
    raise Refused("This is a ZIP archive, not a table. Unpack it and choose the file inside.")
