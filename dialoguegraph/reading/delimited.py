"""CSV and TSV as spreadsheets and scripts save them."""

import codecs
import csv
import io
import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import charset_normalizer

from dialoguegraph.errors import Refused
from dialoguegraph.formulas import unescape
from dialoguegraph.reading import limits
from dialoguegraph.reading.headers import TOP_ROWS, Wanted
from dialoguegraph.reading.rows import Rows, batches, gather, refuse_at

SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}
# What Excel saves a plain CSV in, by language. Short files cannot be told apart without this hint.
LEGACY_ENCODINGS = {"ja": "cp932", "zh": "gb18030", "ko": "cp949", "ru": "cp1251", "uk": "cp1251"}
LONGEST_HEADER = 100_000
UNICODE = ("utf_8", "utf_16")
# On charset-normalizer's scale, Western text full of symbols scores under 0.5, and Chinese read as Western over 1.
GARBLED = 0.75
Record = tuple[tuple[int, int], list[str]]

# The module's limit is one for the whole process, and its default is below the longest text allowed.
csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.MAX_TEXT))


def read_delimited(data: bytes, wanted: Wanted, language: str) -> Rows:
    encoding = _encoding_of(data, language)

    def lines(start: int = 0, stop: int | None = None) -> Iterator[str]:
        text = io.TextIOWrapper(io.BytesIO(data), encoding.replace("utf_8", "utf_8_sig"), "surrogatepass", "")
        return itertools.islice(text, start, stop)

    above, header, dialect = _find_header(list(lines(0, TOP_ROWS)), wanted)
    if wanted.missing(wanted.find(header)) and any(line.startswith('{"') for line in lines(0, TOP_ROWS)):
        refuse_at((0, 1), "the file looks like JSON Lines, but does not begin with an object. Delete what is above it.")
    columns = wanted.locate(header)
    if dialect["delimiter"] == "\t" and b'"' in data and not _quotes_cells(lines(above)):
        dialect["quoting"] = csv.QUOTE_NONE
    records = _records(lines(above + 1), above + 1, len(header), dialect)
    parts = (
        ([place for place, _ in batch], {name: [cells[at] for _, cells in batch] for name, at in columns.items()})
        for batch in batches(records)
    )
    rows = gather(parts, f"{encoding.upper().replace('_', '-')} text with {SEPARATORS[dialect['delimiter']]}")
    if encoding not in UNICODE:
        rows = replace(rows, notes=(f"The file was read as {encoding}. If its text looks wrong, save it as UTF-8.",))
    return rows.with_columns(**{name: unescape(rows[name]) for name in columns})


def _encoding_of(data: bytes, language: str) -> str:
    """Unicode where it decodes, however odd the text looks; otherwise the language's legacy encoding."""
    candidates = [*UNICODE, LEGACY_ENCODINGS.get(language[:2].lower(), "cp1252")]
    matches = charset_normalizer.from_bytes(
        _mended(data), cp_isolation=candidates, threshold=100, preemptive_behaviour=False
    )
    fitting = [match.encoding for match in matches if match.encoding in UNICODE or match.chaos < GARBLED]
    if not fitting:
        raise Refused(
            f"The file is not text in UTF-8, UTF-16 or {candidates[-1]}, the encodings expected for the language "
            f"{language!r}. Save it as CSV UTF-8 or XLSX."
        )
    return min(fitting, key=candidates.index)


def _mended(data: bytes) -> bytes:
    """Unicode without its halves of surrogate pairs. They are the fault of a row, and no sign of another encoding."""
    encoding = "utf_16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf_8"
    try:
        return data.decode(encoding, "surrogatepass").encode(encoding, "replace")
    except UnicodeDecodeError:
        return data


def _find_header(top: list[str], wanted: Wanted) -> tuple[int, list[str], dict[str, Any]]:
    """The number of lines above the header, its cells, and how they are separated."""
    candidates = [
        (above, next(csv.reader([line[:LONGEST_HEADER]], delimiter=separator), []), separator)
        for above, line in enumerate(top)
        for separator in SEPARATORS
    ]
    above, header, separator = max(candidates, key=lambda one: wanted.fit(one[1]), default=(0, [], ","))
    spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    return above, header, {"delimiter": separator, "skipinitialspace": spaced}


def _quotes_cells(lines: Iterator[str]) -> bool:
    """Whether a TSV's quotation marks enclose cells, as a spreadsheet's do, or are just text, as a script's are."""
    try:
        for cells in csv.reader(lines, delimiter="\t", strict=True):
            spanned = "\t".join(cells).split("\n")
            if len(spanned) > 1 and all(line.count("\t") == len(cells) - 1 > 0 for line in spanned):
                return False  # Two stray marks would swallow the whole rows between them.
    except csv.Error:
        return False
    return True


def _records(lines: Iterator[str], above: int, width: int, dialect: dict[str, Any]) -> Iterator[Record]:
    reader = csv.reader(lines, strict=True, **dialect)
    row = line = above + 1
    try:
        for cells in reader:
            if len(cells) != width:
                if "".join(cells[width:]).strip():
                    refuse_at(
                        (row, line),
                        f"it has {len(cells)} cells, but the header has {width}. "
                        f"Put quotation marks around a text that holds {SEPARATORS[dialect['delimiter']]}.",
                    )
                cells += [""] * (width - len(cells))
            if any(map(str.strip, cells)):
                yield (row, line), cells
            row, line = row + 1, above + reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            refuse_at(
                (row, line), f"a cell is over {limits.MAX_TEXT:,} characters, or its quotation mark is not closed."
            )
        refuse_at(
            (row, line), 'a cell starts with a quotation mark but does not end with one. Inside it, write " as "".'
        )
