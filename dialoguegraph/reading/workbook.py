"""Spreadsheet workbooks."""

import io
from collections.abc import Iterator
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from dialoguegraph.errors import Refused
from dialoguegraph.reading.headers import TOP_ROWS, Wanted
from dialoguegraph.reading.rows import Rows, batches, gather, refuse_at


def read_workbook(data: bytes, wanted: Wanted) -> Rows:
    """The one visible sheet that has the required columns."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            book.get_sheet_by_name(sheet.name)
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


def _find_header(sheet: CalamineSheet, wanted: Wanted) -> tuple[int, list[Any]]:
    top = zip(range(1, TOP_ROWS + 1), sheet.iter_rows(), strict=False)
    return max(top, key=lambda numbered: wanted.fit(numbered[1]))


def _records(sheet: CalamineSheet, header_row: int, columns: dict[str, int]) -> Iterator[tuple[int, dict[str, Any]]]:
    for row, cells in enumerate(sheet.iter_rows(preserve_errors=True), 1):
        if row > header_row and any(str(cell).strip() for cell in cells):
            record = {name: cells[at] for name, at in columns.items()}
            for name, cell in record.items():
                if isinstance(cell, CellError):
                    refuse_at((row, 0), f"{name} shows the formula error {cell.value}. Type it again as text.")
            yield row, record
