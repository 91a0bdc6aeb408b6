"""JSON Lines, and the single JSON list that is often saved in its place."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from dialoguegraph.errors import Refused
from dialoguegraph.reading.headers import Wanted
from dialoguegraph.reading.rows import Rows, batches, gather, refuse_at

Place = tuple[int, int]
Record = tuple[Place, dict[str, Any]]
# A list, or an object that is spread over lines.
WHOLE_DOCUMENT = re.compile(r"\s*(\[|\{ *\n)")


def records_of(data: bytes) -> Iterator[Record]:
    """Each object with its place: its line, or its number in a list."""
    # Bytes that do not decode become lone surrogates, which the parser refuses at their line.
    text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), errors="surrogateescape")
    try:
        whole = WHOLE_DOCUMENT.match(text.read(1_000))
        text.seek(0)
        if whole:
            document = _parse(text.read(), 1)
            for row, record in enumerate(document if isinstance(document, list) else [document], 1):
                yield _as_record((row, 0), record)
        else:
            for number, line in enumerate(text, 1):
                if not line.isspace():
                    yield _as_record((0, number), _parse(line, number))
    except UnicodeDecodeError as error:
        raise Refused("The file is damaged, or holds half of a surrogate pair. Save it as UTF-8.") from error


def read_records(records: Iterable[Record], wanted: Wanted, form: str) -> Rows:
    """The wanted keys as columns. A record may leave out a key, which is then null."""
    seen: dict[str, None] = {}

    def columns_of(batch: list[Record]) -> dict[str, Any]:
        keys = list(dict.fromkeys(key for shape in {tuple(record): None for _, record in batch} for key in shape))
        seen.update(dict.fromkeys(keys))
        return {name: _cells(batch, [keys[at] for at in places]) for name, places in wanted.find(keys).items()}

    rows = gather((([place for place, _ in batch], columns_of(batch)) for batch in batches(records)), form)
    if len(rows):
        wanted.check(rows.table.column_names, seen)
    return rows


def _cells(batch: list[Record], spellings: list[str]) -> list[Any]:
    cells = [record.get(spellings[0]) for _, record in batch]
    for key in spellings[1:]:
        cells = [record.get(key) if cell is None else cell for cell, (_, record) in zip(cells, batch, strict=True)]
    return cells


def _parse(text: str, line: int) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        line += min(error.lineno - 1, text.rstrip().count("\n"))
        if "surrogate" in error.msg or "UTF-8" in error.msg:
            refuse_at((0, line), "it is not valid text: it holds half of a surrogate pair, or is not UTF-8.")
        refuse_at((0, line), f"it is not valid JSON: {error.msg}, at character {error.colno}.")


def _as_record(place: Place, value: Any) -> Record:
    if not isinstance(value, dict):
        refuse_at(place, "it must be a JSON object, in braces.")
    return place, value
