"""The PLATO-JDS paper's training samples: pairs by breadth-first search, and paths by depth-first search.

Their text columns point into the forest, as Arrow dictionaries, so a writer can encode an utterance once however many
samples share it. Casting a batch to its schema spells the texts out.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.forest import Forest
from dialoguegraph.schemas import PAIRS, PATHS
from dialoguegraph.selection import Selection

BATCH_BYTES = 6 << 20
# About what a turn weighs in a sample besides its text.
TURN_BYTES = 48


def pairs(forest: Forest, selection: Selection) -> Iterator[pa.RecordBatch]:
    """One row per edge, breadth first within each tree."""
    responses = selected_replies(forest, selection)
    weights = _weights(forest)
    for rows in _in_batches(responses, weights[responses] + weights[forest.parents[responses]]):
        contexts = forest.parents[rows]
        columns = [("topic", rows), ("id", contexts), ("id", rows), ("text", contexts), ("text", rows), ("split", rows)]
        yield pa.record_batch([pick(forest, *column) for column in columns], names=PAIRS.names)


def paths(forest: Forest, selection: Selection) -> Iterator[pa.RecordBatch]:
    """One row per complete dialogue, depth first."""
    order = forest.depth_first()
    ends = order[(forest.ends & selection.mask(forest.utterances))[order]]
    for lasts in batches_of_dialogues(forest, ends):
        rows, offsets = forest.dialogues(lasts)
        lists = [pa.ListArray.from_arrays(offsets, pick(forest, column, rows)) for column in ("id", "text", "act")]
        yield pa.record_batch([pick(forest, "topic", lasts), *lists, pick(forest, "split", lasts)], names=PATHS.names)


def selected_replies(forest: Forest, selection: Selection) -> np.ndarray:
    """The rows of the wanted utterances that have a parent, breadth first."""
    order = forest.breadth_first()
    return order[((forest.parents >= 0) & selection.mask(forest.utterances))[order]]


def batches_of_dialogues(forest: Forest, lasts: np.ndarray) -> list[np.ndarray]:
    """`lasts`, cut so that the dialogues that lead up to each part fit in a batch."""
    return _in_batches(lasts, forest.sum_above(_weights(forest))[lasts])


def pick(forest: Forest, column: str, rows: np.ndarray) -> pa.DictionaryArray:
    return pa.DictionaryArray.from_arrays(rows, forest.utterances[column], safe=False)


def _weights(forest: Forest) -> np.ndarray:
    return pc.binary_length(forest.utterances["text"]).to_numpy().astype(np.int64) + TURN_BYTES


def _in_batches(rows: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
    """Cut by weight, not by count: samples repeat texts, so a small tree can give gigabytes of them."""
    cuts = np.flatnonzero(np.diff(np.cumsum(weights) // BATCH_BYTES)) + 1
    return np.split(rows, cuts) if len(rows) else []
