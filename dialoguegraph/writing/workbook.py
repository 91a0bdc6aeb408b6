"""A workbook of one sheet, in which text is only ever text."""

import re
import tempfile
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import IO, Any

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

# What a cell spells as _xHHHH_: characters that XML lacks, and an underscore that would read as such a spelling.
SPELT_OUT = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


class ExactSheet(Worksheet):
    @staticmethod
    def _escape_control_characters(data: str | int) -> str:
        # XlsxWriter's own pattern misses spellings that overlap, so _x0041_x0042_ would be read back changed.
        # It passes a Boolean cell as a number.
        return SPELT_OUT.sub(lambda match: f"_x{ord(match[0]):04X}_", str(data))


def write_workbook(names: Sequence[str], rows: Iterable[Sequence[Any]], file: IO[bytes]) -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book,
    ):
        # A fixed date, so that the same rows give the same bytes.
        book.set_properties({"created": datetime(2000, 1, 1)})
        # A quoted cell stays text even after someone edits it.
        bold, quoted = book.add_format({"bold": True}), book.add_format({"quote_prefix": True})

        def write_text(sheet: Worksheet, row: int, column: int, text: str, style: Any = None) -> int:
            return sheet.write_string(row, column, text, quoted if text.startswith(("=", "+", "-", "@")) else style)

        sheet = book.add_worksheet(worksheet_class=ExactSheet)
        sheet.add_write_handler(str, write_text)
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(names) - 1, 20)
        sheet.write_row(0, 0, names, bold)
        for number, row in enumerate(rows, start=1):
            sheet.write_row(number, 0, row)
