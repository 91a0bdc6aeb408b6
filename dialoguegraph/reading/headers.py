"""Finding the wanted columns among a file's own, however their names are spelled."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from dialoguegraph.errors import Refused
from dialoguegraph.reading.rows import quote

# How far down a sheet the header may be, below titles and notes.
TOP_ROWS = 50


def fold(name: Any) -> str:
    """`Parent ID`, `parent-id` and `parent_id` are one name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", str(name)).casefold()))


@dataclass(frozen=True)
class Wanted:
    """Columns to read. Each is written `name|other name|…`, and comes back under the first."""

    required: Sequence[str]
    optional: Sequence[str] = ()

    def find(self, header: Sequence[Any]) -> dict[str, list[int]]:
        """The positions in `header` of each wanted column, under the first of its names that is there."""
        folded = [fold(cell) for cell in header]
        found = {}
        for column in (*self.required, *self.optional):
            names = column.split("|")
            if name := next((name for name in map(fold, names) if name in folded), None):
                found[names[0]] = [position for position, cell in enumerate(folded) if cell == name]
        return found

    def missing(self, found: Iterable[str]) -> list[str]:
        return [name for column in self.required if (name := column.partition("|")[0]) not in found]

    def fit(self, header: Sequence[Any]) -> tuple[bool, int, bool]:
        """How much a row looks like the header, for comparing rows and separators."""
        found = self.find(header)
        return not self.missing(found), len(found), sum(cell not in ("", None) for cell in header) > 1

    def locate(self, header: Sequence[Any]) -> dict[str, int]:
        found = self.find(header)
        self.check(found, header)
        for name, places in found.items():
            if len(places) > 1:
                raise Refused(f"The file has {len(places)} columns named {name}. Rename or delete all but one.")
        return {name: places[0] for name, places in found.items()}

    def check(self, found: Iterable[str], header: Iterable[Any]) -> None:
        if missing := self.missing(found):
            seen = ", ".join([quote(str(cell)) for cell in header if cell not in ("", None)][:12]) or "none"
            needed = ", ".join(self.missing(()))
            raise Refused(
                f"The file has no column named {' or '.join(missing)}. It needs a header with {needed}; "
                f"the names found are {seen}."
            )
