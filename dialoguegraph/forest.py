"""Whole trees in one Arrow batch, and the two ways to walk them. Nothing here recurses, so any depth works."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


@dataclass(frozen=True)
class Forest:
    """Utterances tree by tree, parents first. `parents` holds row numbers, and -1 for a root."""

    utterances: pa.RecordBatch
    parents: np.ndarray

    def __len__(self) -> int:
        return len(self.parents)

    @cached_property
    def depths(self) -> np.ndarray:
        return self.utterances["depth"].to_numpy()

    @cached_property
    def roots(self) -> np.ndarray:
        """The row of each utterance's root."""
        return np.maximum.accumulate(np.where(self.parents < 0, np.arange(len(self)), 0))

    @cached_property
    def ends(self) -> np.ndarray:
        """A mask of the utterances at which a complete dialogue ends."""
        ends = self.utterances["can_end"].to_numpy(zero_copy_only=False).copy()
        ends[self.parents[self.parents >= 0]] = False
        return ends

    def sum_above(self, values: np.ndarray) -> np.ndarray:
        """For each row, the sum of `values` over it and its ancestors."""
        return sum_above(values, self._strides)

    def sum_below(self, values: np.ndarray) -> np.ndarray:
        """For each row, the sum of `values` over its subtree."""
        totals = np.append(values, 0).astype(np.int64)
        for ancestors in self._strides:
            np.add.at(totals, ancestors, totals.copy())
        return totals[:-1]

    @cached_property
    def _strides(self) -> list[np.ndarray]:
        return list(strides(self.parents))

    def depth_first(self) -> np.ndarray:
        """All rows in preorder, with siblings in row order.

        Before a row come its ancestors, and the subtrees of its own and its ancestors' elder siblings.
        """
        by_parent = np.argsort(self.parents, kind="stable")
        sizes = self.sum_below(np.ones(len(self)))[by_parent]
        before = np.cumsum(sizes) - sizes
        is_eldest = np.diff(self.parents[by_parent], prepend=-2) != 0
        elders = np.empty(len(self), np.int64)
        elders[by_parent] = before - np.maximum.accumulate(before * is_eldest)
        order = np.empty(len(self), np.int32)
        order[self.sum_above(elders + 1) - 1] = np.arange(len(self))
        return order

    def breadth_first(self) -> np.ndarray:
        """All rows, tree by tree and level by level. A queue would visit each level in the order that preorder does."""
        order = self.depth_first()
        # A tree has at least as many rows as levels, so root plus depth numbers all the levels in order.
        return order[np.argsort((self.roots + self.depths)[order], kind="stable")]

    def dialogues(self, lasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows from the root down to each of `lasts`, end to end, and the offsets at which those runs start."""
        offsets = np.concatenate([[0], np.cumsum(self.depths[lasts] + 1)]).astype(np.int32)
        rows = np.empty(offsets[-1], np.int32)
        climbers, places = lasts, offsets[1:] - 1
        while len(climbers):
            rows[places] = climbers
            climbers = self.parents[climbers]
            going = climbers >= 0
            climbers, places = climbers[going], places[going] - 1
        return rows, offsets

    def with_ancestors(self, mask: np.ndarray) -> np.ndarray:
        """`mask`, widened to everything above what it selects."""
        return self.sum_below(mask) > 0


def strides(parents: np.ndarray) -> Iterator[np.ndarray]:
    """Each row's ancestor 1, 2, 4, … turns up, so that 5,000 turns take 13 rounds. A spare last row means none."""
    ancestors = np.append(parents, -1).astype(np.intp)
    while (ancestors >= 0).any():
        yield ancestors
        ancestors = ancestors[ancestors]


def sum_above(values: np.ndarray, strides: Iterable[np.ndarray]) -> np.ndarray:
    totals = np.append(values, 0)
    for ancestors in strides:
        totals = totals + totals[ancestors]
    return totals[:-1]


def parent_rows(ids: pa.Array | pa.ChunkedArray, parent_ids: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """The row in `ids` of each parent, and -1 where there is none."""
    return pc.index_in(parent_ids, value_set=ids).fill_null(-1).to_numpy()


def whole_trees(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Recut batches of utterances that come tree by tree, so that no tree spans two."""
    held: list[pa.RecordBatch] = []
    for batch in batches:
        starts = np.flatnonzero(batch["depth"].to_numpy() == 0)
        if len(starts) and (held or starts[-1]):
            yield pa.concat_batches([*held, batch[: starts[-1]]])
            held, batch = [], batch[starts[-1] :]
        if batch.num_rows:
            held.append(batch)
    if held:
        yield pa.concat_batches(held)
