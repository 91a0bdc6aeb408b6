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

    def depth_first(self) -> np.ndarray:
        """All rows in preorder, with siblings in row order."""
        parents = self.parents.tolist()
        # Both lists have a spare last place, which the roots reach through -1 as their common parent.
        sizes = [1] * (len(parents) + 1)
        for row in reversed(range(len(parents))):
            sizes[parents[row]] += sizes[row]
        next_free = [0] * (len(parents) + 1)
        order = [0] * len(parents)
        for row, parent in enumerate(parents):
            place = next_free[parent]
            order[place] = row
            next_free[row] = place + 1
            next_free[parent] = place + sizes[row]
        return np.array(order, np.int32)

    def breadth_first(self) -> np.ndarray:
        """All rows, tree by tree and level by level. A queue would visit each level in the order that preorder does."""
        order = self.depth_first()
        return order[np.lexsort((self.depths[order], self.roots[order]))]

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
        kept, parents = [*mask.tolist(), False], self.parents.tolist()
        for row in reversed(range(len(parents))):
            kept[parents[row]] |= kept[row]
        return np.array(kept[:-1], bool)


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
