"""Spreadsheet workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)
from xlsxwriter.utility import xl_col_to_name

from dialoguegraph.errors import Refused
from dialoguegraph.reading import limits
from dialoguegraph.reading.headers import TOP_ROWS, Wanted
from dialoguegraph.reading.rows import Rows, batches, gather, refuse_at
from dialoguegraph.reading.source import ZIP

FILLED_CELL = re.compile(rb'<(?:\w{1,20}:)?c r="([A-Z]{1,3})(\d{1,9})"[^<>]{0,200}(?<!/)>')
# The record that heads a sheet: its type and length, then where its rows and its columns begin and end.
XLS_DIMENSIONS = re.compile(rb"\x00\x02\x0e\x00..\0\0(..[\0\1]\0).\0(.[\0\1])\0\0", re.DOTALL)
# It refuses a larger sheet by itself.
READERS_MOST_CELLS = 100_000_000


def read_workbook(data: bytes, wanted: Wanted) -> Rows:
    """The one visible sheet that has the required columns."""
    _check_spread(data)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            book.get_sheet_by_name(sheet.name, load_merged_cells=True)
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    except CalamineError as error:
        raise Refused(f"The file cannot be opened as a workbook: {error}") from error
    headed = [(sheet, *_find_header(sheet, wanted)) for sheet in sheets if sheet.start]
    if not headed:
        raise Refused("The workbook is empty.")
    fitting = [sheet.name for sheet, _, header in headed if not wanted.missing(wanted.find(header))]
    if len(fitting) > 1:
        raise Refused(f"The sheets {', '.join(map(repr, fitting))} all have these columns. Save one to its own file.")
    sheet, header_row, header = max(headed, key=lambda one: wanted.fit(one[2]))
    columns = wanted.locate(header)
    parts = (
        ([(row, 0) for row, _ in batch], {name: [cells[name] for _, cells in batch] for name in columns})
        for batch in batches(_records(sheet, header_row, columns))
    )
    return gather(parts, f"the workbook's sheet {sheet.name!r}")


def _check_spread(data: bytes) -> None:
    """The reader sets aside memory for the whole rectangle around a sheet's cells: gigabytes, for one stray cell."""
    blank = 0
    for width, height, size in _xlsx_extents(data) if data.startswith(ZIP) else _xls_extents(data):
        # No table has fewer bytes than cells.
        if (blank := blank + max(0, width * height - size)) > limits.MAX_BLANK_CELLS:
            raise Refused(
                f"A sheet reaches to column {xl_col_to_name(width - 1)} and row {height:,}, but is nearly empty. "
                "Delete the stray cells, or copy the table to a new workbook."
            )


def _xlsx_extents(data: bytes) -> Iterator[tuple[int, int, int]]:
    """Each sheet's columns, rows and bytes."""
    with zipfile.ZipFile(io.BytesIO(data)) as files:
        for member in files.infolist():
            if "worksheets/" in member.filename and member.file_size < READERS_MOST_CELLS:
                columns, height = {b"A"}, 0
                for cell in FILLED_CELL.finditer(files.read(member)):
                    columns.add(cell[1])
                    height = max(height, int(cell[2]))
                last = max(columns, key=lambda name: (len(name), name))
                width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(last)))
                yield width, height, member.file_size


def _xls_extents(data: bytes) -> Iterator[tuple[int, int, int]]:
    """Each sheet's columns and rows as it states them, with its share of the file's bytes."""
    sheets = [[int.from_bytes(side, "little") for side in sides] for sides in XLS_DIMENSIONS.findall(data)]
    cells = sum(height * width for height, width in sheets)
    for height, width in sheets:
        yield width, height, len(data) * height * width // max(1, cells)


def _find_header(sheet: CalamineSheet, wanted: Wanted) -> tuple[int, list[Any]]:
    top = zip(range(1, TOP_ROWS + 1), sheet.iter_rows(), strict=False)
    return max(top, key=lambda numbered: wanted.fit(numbered[1]))


def _records(sheet: CalamineSheet, header_row: int, columns: dict[str, int]) -> Iterator[tuple[int, dict[str, Any]]]:
    merged_until = _merged_downwards(sheet)
    # For each column, the last row of a merged cell and its value, which the file holds only in the first.
    spans: dict[str, tuple[int, Any]] = dict.fromkeys(columns, (0, None))
    lines: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for row, cells in enumerate(lines, 1):
        if row <= header_row or cells.count("") == len(cells) or not any(str(cell).strip() for cell in cells):
            continue
        for name, at in columns.items():
            if isinstance(cell := cells[at], CellError):
                refuse_at((row, 0), f"{name} shows the formula error {cell.value}. Type it again as text.")
            if row > spans[name][0]:
                spans[name] = merged_until.get((row, at), row), cell
        yield row, {name: cell for name, (_, cell) in spans.items()}


def _merged_downwards(sheet: CalamineSheet) -> dict[tuple[int, int], int]:
    """The last row of each merged cell, by its first row and its position in that row's list of cells."""
    margin = sheet.start[1] if sheet.start else 0
    try:
        return {(top + 1, left - margin): bottom + 1 for (top, left), (bottom, _) in sheet.merged_cell_ranges}
    except MergedCellsNotSupported:
        return {}
