"""Treating as one the names that differ only in how they were typed."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from dialoguegraph.reading.rows import Rows, map_distinct, tally

NO_BREAK_SPACE = re.compile("[\u00a0\u202f]")
# Normalising would replace the compatibility ideographs, which Japanese names are written with on purpose.
COMPOSABLE = re.compile("[^\uf900-\ufaff]+")


def composed(column: Any) -> Any:
    """Names that look the same are the same, however their accents and spaces are encoded."""
    return map_distinct(column, _compose)


def _compose(name: str) -> str:
    return COMPOSABLE.sub(lambda run: unicodedata.normalize("NFC", run[0]), NO_BREAK_SPACE.sub(" ", name))


def in_any_case(name: str) -> str:
    """One key for `inform`, `Inform` and the full-width `ｉｎｆｏｒｍ` that an input method gives."""
    return unicodedata.normalize("NFKC", name).casefold()


def spelled_as(column: Any, names: Sequence[str]) -> Any:
    """Each value as the one of `names` that it is in any letter case or width, and null if there is not just one."""
    folded = [in_any_case(name) for name in names]
    loosely = {key: name for key, name in zip(folded, names, strict=True) if folded.count(key) == 1}
    return map_distinct(column, lambda value: value if value in names else loosely.get(in_any_case(value)))


def unify(rows: Rows, name: str) -> Rows:
    """Give the values of a column that differ only in letter case or width their commonest spelling."""
    counts = tally(rows[name].drop_null())
    commonest = {in_any_case(value): value for value in reversed(counts)}
    changed = sum(count for value, count in counts.items() if commonest[in_any_case(value)] != value)
    rows = rows.with_columns(**{name: map_distinct(rows[name], lambda value: commonest[in_any_case(value)])})
    return rows.with_note(changed, f"Rows whose {name} was in another letter case, and now has the usual one")
