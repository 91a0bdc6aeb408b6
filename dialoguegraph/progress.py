"""Showing how far a long pass over rows has got: as a bar on a terminal, or to whoever listens."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

from tqdm import tqdm

Batch = TypeVar("Batch")

# Told the activity, the rows done, and their total if it is known.
listener: ContextVar[Callable[[str, int, int | None], None] | None] = ContextVar("listener", default=None)


class Tally:
    """How many rows have gone by."""

    rows = 0

    def of(self, batches: Iterable[Batch], rows: Callable[[Any], int] = len) -> Iterator[Batch]:
        for batch in batches:
            self.rows += rows(batch)
            yield batch


def counted(
    batches: Iterable[Batch], activity: str, total: int | None = None, rows: Callable[[Any], int] = len
) -> Iterator[Batch]:
    """The same batches. Each counts as done once the next is asked for."""
    tell, done = listener.get(), 0
    # With `disable=None`, a bar is drawn only on a terminal.
    with tqdm(desc=activity, total=total, unit=" rows", disable=bool(tell) or None, leave=False, delay=1) as bar:
        for batch in batches:
            yield batch
            bar.update(count := rows(batch))
            done += count
            if tell:
                tell(activity, done, total)


def stepping(steps: Collection[Batch], activity: str) -> Iterable[Batch]:
    """The same steps, such as files or tables, with a bar on a terminal."""
    return tqdm(steps, activity, bar_format="{l_bar}{bar}| {n}/{total}", disable=None, leave=False, delay=1)
