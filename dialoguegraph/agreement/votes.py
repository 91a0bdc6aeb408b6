"""A table of labels as the integer arrays that every method here reads."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from dialoguegraph.errors import Refused

MAX_CLASSES = 1_000


@dataclass(frozen=True)
class Votes:
    """One current label per rater and item, sorted by item. Each number is a position in the sorted names."""

    item: np.ndarray
    rater: np.ndarray
    choice: np.ndarray
    tasks: pa.Array
    workers: pa.Array
    classes: pa.Array

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many labels each item has."""
        return np.bincount(self.item, minlength=len(self.tasks))

    @cached_property
    def counts(self) -> sparse.csr_array:
        """Items by classes: how many raters chose each."""
        return tally(self.item, self.choice, (len(self.tasks), len(self.classes)))

    @cached_property
    def allies(self) -> np.ndarray:
        """For each label, how many other raters gave its item the same one."""
        return self.counts[self.item, self.choice] - 1 if len(self.item) else np.zeros(0)

    def of_items(self, keep: np.ndarray) -> "Votes":
        """The labels of the items marked in `keep`. Raters and classes keep their numbers."""
        rows = keep[self.item]
        item = (np.cumsum(keep) - 1)[self.item[rows]]
        return Votes(item, self.rater[rows], self.choice[rows], self.tasks.filter(keep), self.workers, self.classes)

    def among(self, workers: pa.Array, classes: pa.Array) -> "Votes":
        """The same labels, numbered by longer lists of names."""
        rater = pc.index_in(self.workers, workers).to_numpy().astype(np.int64)[self.rater]
        choice = pc.index_in(self.classes, classes).to_numpy()[self.choice]
        return Votes(self.item, rater, choice, self.tasks, workers, classes)


def tally(
    rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int], weights: np.ndarray | None = None
) -> sparse.csr_array:
    """The sparse table that sums the weights, 1 by default, at each row and column."""
    return sparse.csr_array((np.ones(len(rows)) if weights is None else weights, (rows, columns)), shape=shape)


def number(column: pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    """Each value's position among the sorted distinct values, and those values."""
    encoded = column.combine_chunks().dictionary_encode()
    order = pc.sort_indices(encoded.dictionary).to_numpy()
    position = np.empty(len(order), dtype=np.int32)
    position[order] = np.arange(len(order))
    return position[encoded.indices.to_numpy()], encoded.dictionary.take(order)


def count_votes(labels: pa.Table) -> Votes:
    """Read the columns task, worker and label. Blank labels are missing, and a rater's last label of an item holds."""
    if missing := [name for name in ("task", "worker", "label") if name not in labels.column_names]:
        raise Refused(f"A table of labels needs the columns task, worker and label. It lacks {', '.join(missing)}.")
    label = labels["label"].cast(pa.string())
    given = pa.table({"task": _plain(labels["task"]), "worker": _plain(labels["worker"]), "label": label}).filter(
        pc.not_equal(pc.utf8_trim_whitespace(label), "")
    )
    for name in ("task", "worker"):
        if given[name].null_count:
            raise Refused(f"{given[name].null_count:,} of the labels have no {name}.")

    item, tasks = number(given["task"])
    rater, workers = number(given["worker"])
    _, from_end = np.unique((item.astype(np.int64) * len(workers) + rater)[::-1], return_index=True)
    current = len(item) - 1 - from_end
    choice, classes = number(given["label"].take(current))
    if len(classes) > MAX_CLASSES:
        raise Refused(
            f"There are {len(classes):,} different labels, and agreement is measured for at most {MAX_CLASSES:,}. "
            "Check that the label column holds categories."
        )
    return Votes(item[current], rater[current], choice, tasks, workers, classes)


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Integers stay as they are, since they sort faster. Anything else is an id in text."""
    return column if pa.types.is_integer(column.type) else column.cast(pa.string())
