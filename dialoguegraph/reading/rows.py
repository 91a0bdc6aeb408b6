"""Text columns that remember where in the file each row was, so that an error can point at it."""

import datetime
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NoReturn, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.errors import Refused
from dialoguegraph.progress import counted
from dialoguegraph.reading import limits

BATCH_ROWS = 2_000
NO_TEXT = pa.scalar(None, pa.string())
SURROGATE = re.compile(r"[\ud800-\udfff]")
T = TypeVar("T")


@dataclass(frozen=True)
class Rows:
    """`table` holds strings, with null for an empty cell. `rows["id"]` is a column, all null if the file lacks it."""

    table: pa.Table
    # For each row, its number in a spreadsheet and its line in a text editor; 0 where the file has no such thing.
    places: np.ndarray
    # What the file was read as, and what was left out of it, in words for the user.
    form: str = ""
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.places)

    def __contains__(self, name: str) -> bool:
        return name in self.table.column_names

    def __getitem__(self, name: str) -> pa.ChunkedArray:
        return self.table[name] if name in self else pa.chunked_array([pa.nulls(len(self), pa.string())])

    def value(self, name: str, index: int) -> str:
        """A cell, quoted for a message."""
        return quote(self[name][index].as_py())

    def place(self, index: int) -> str:
        return name_place(*self.places[index])

    def refuse(self, index: int, problem: str) -> NoReturn:
        refuse_at(self.places[index], problem)

    def refuse_any(self, broken: Any, problem: Callable[[int], str]) -> None:
        """Refuse at the first row for which `broken` is true, and say how many others there are."""
        indices = np.flatnonzero(as_mask(broken))
        if len(indices):
            others = f" ({len(indices):,} rows have this fault.)" if len(indices) > 1 else ""
            self.refuse(int(indices[0]), problem(int(indices[0])) + others)

    def require(self, *names: str) -> None:
        for name in names:
            self.refuse_any(self[name].is_null(), f"{name} is empty.".format)

    def with_columns(self, **columns: Any) -> "Rows":
        return replace(
            self, table=pa.table(dict(zip(self.table.column_names, self.table.columns, strict=True)) | columns)
        )

    def with_note(self, count: int, note: str) -> "Rows":
        return replace(self, notes=(*self.notes, f"{note}: {count:,}.")) if count else self

    def keep(self, wanted: Any) -> "Rows":
        mask = as_mask(wanted)
        return self if mask.all() else replace(self, table=self.table.filter(mask), places=self.places[mask])

    def with_names(self, *names: str) -> "Rows":
        """These columns as names: white space around a name means nothing, and its length is limited."""
        trimmed = self.with_columns(**{name: blank_to_null(pc.utf8_trim_whitespace(self[name])) for name in names})
        for name in names:
            trimmed.check_length(name, limits.MAX_NAME)
        return trimmed

    def check_length(self, name: str, limit: int) -> None:
        self.refuse_any(
            pc.greater(pc.utf8_length(self[name]), limit), lambda _: f"{name} is over {limit:,} characters."
        )


def name_place(row: int, line: int) -> str:
    if row and line and row != line:
        return f"row {row} (line {line})"
    return f"row {row}" if row else f"line {line}"


def refuse_at(place: Sequence[int], problem: str) -> NoReturn:
    raise Refused(f"{name_place(*place).capitalize()}: {problem}")


def quote(text: str | None) -> str:
    if text is None:
        return "empty"
    return repr(text if len(text) <= 60 else f"{text[:59]}…")


def as_mask(flags: Any) -> np.ndarray:
    return flags if isinstance(flags, np.ndarray) else flags.fill_null(False).to_numpy(zero_copy_only=False)


def positions(values: Any, among: Any) -> np.ndarray:
    """Where each value first occurs in `among`, or -1."""
    return pc.index_in(values, value_set=among, skip_nulls=True).fill_null(-1).to_numpy().astype(np.int64)


def blank_to_null(column: Any) -> Any:
    return pc.if_else(pc.equal(column, ""), NO_TEXT, column)


def map_distinct(column: Any, change: Callable[[str], Any], to: pa.DataType | None = None) -> Any:
    """Apply a Python function to a column, once for each distinct value."""
    distinct = pc.unique(column).drop_null()
    changed = pa.array([change(value) for value in distinct.to_pylist()], to or pa.string())
    return changed.take(pc.index_in(column, value_set=distinct))


def tally(column: Any) -> dict[str, int]:
    """How often each value occurs, the commonest first."""
    counted = [(entry["values"], entry["counts"]) for entry in pc.value_counts(column).to_pylist()]
    return dict(sorted(counted, key=lambda entry: -entry[1]))


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    stream = iter(items)
    while batch := list(itertools.islice(stream, BATCH_ROWS)):
        yield batch


def gather(parts: Iterable[tuple[Sequence[Sequence[int]], Mapping[str, Sequence[Any]]]], form: str) -> Rows:
    """Join batches of (places, {column: cells}) into rows of text. A batch may lack some of the columns."""
    tables, numbers, count = [], [np.empty((0, 2), np.int64)], 0
    for places, columns in counted(parts, "Reading", rows=lambda part: len(part[0])):
        limits.check_rows(count := count + len(places))
        numbers.append(np.array(places, np.int64))
        texts = {name: _as_texts(name, cells, places) for name, cells in columns.items()}
        # The nameless column keeps the length of a batch that has none of the wanted ones.
        tables.append(pa.table({"": pa.nulls(len(places)), **texts}))
    table = pa.concat_tables(tables, promote_options="default").drop_columns("") if tables else pa.table({})
    rows = Rows(table.combine_chunks(), np.concatenate(numbers), form)
    for name in table.column_names:
        rows.refuse_any(pc.match_substring_regex(rows[name], r"\x00"), f"{name} holds a NUL character.".format)
        rows.check_length(name, limits.MAX_TEXT)
    return rows


def _as_texts(name: str, cells: Sequence[Any], places: Sequence[Sequence[int]]) -> pa.Array:
    try:
        texts = pa.array(cells, pa.string())
    except (pa.ArrowTypeError, UnicodeEncodeError):
        texts = pa.array([_as_text(name, cell, place) for cell, place in zip(cells, places, strict=True)], pa.string())
    return blank_to_null(texts)


def _as_text(name: str, cell: Any, place: Sequence[int]) -> str | None:
    """A typed cell as its writer saw it: spreadsheets and data frames hold the id 12 as 12.0, and a blank as NaN."""
    match cell:
        case str() if SURROGATE.search(cell):
            refuse_at(place, f"{name} is not valid text: it holds half of a surrogate pair, such as a cut emoji.")
        case None | str():
            return cell
        case bool():
            return str(cell).lower()
        case float() if cell != cell:
            return None
        case float() if abs(cell) >= 2**53:
            refuse_at(place, f"{name} is a number too long to be stored exactly ({cell}). Save the column as text.")
        case float() if cell.is_integer():
            return str(int(cell))
        case list() | dict():
            refuse_at(place, f"{name} must be text, not a list or an object.")
        case datetime.date() | datetime.time():
            return cell.isoformat()
    return str(cell)
