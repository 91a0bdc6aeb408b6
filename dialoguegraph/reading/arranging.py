"""Turning rows with parents into whole trees: checked, in order, and with their blanks filled in."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.reading import limits
from dialoguegraph.reading.rows import Rows, as_mask, positions
from dialoguegraph.splits import SPLITS, TRAIN, next_split

SPLIT_NAMES = pa.array(SPLITS)
TRAIN_CODE = SPLITS.index(TRAIN)


@dataclass(frozen=True)
class Trees:
    """Utterances tree by tree, parents first. `parents` (-1 for a root) and `roots` are row numbers."""

    rows: Rows
    parents: np.ndarray
    roots: np.ndarray
    depths: np.ndarray


def climb(parents: np.ndarray, stop: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row: the nearest row at or above it that is a root or in `stop`, the steps to it, and the highest
    row number on the way. A row that leads into a cycle gets a row of that cycle.

    Each round doubles the stride, so a chain of 100,000 turns takes 17 rounds.
    """
    own = np.arange(len(parents))
    ends = stop | (parents < 0)
    tops = np.where(ends, own, parents)
    steps, highest = (~ends).astype(np.int64), np.maximum(own, tops)
    for _ in range(len(parents).bit_length()):
        if ends[tops].all():
            break
        steps, highest, tops = steps + steps[tops], np.maximum(highest, highest[tops]), tops[tops]
    return tops, steps, highest


def arrange(rows: Rows, split_counts: Mapping[str, int] | None = None) -> Trees:
    """Link rows that have distinct ids. `split_counts` says how many other trees each split has already.

    A root may stand for an utterance that is stored elsewhere: the column `depth`, if any, says how deep it is.
    """
    parents = positions(rows["parent_id"], rows["id"])
    rows.refuse_any(
        (parents < 0) & as_mask(rows["parent_id"].is_valid()),
        lambda at: f"no utterance has the id {rows.value('parent_id', at)}, given as its parent. A root's is empty.",
    )
    roots, depths, highest = climb(parents, parents < 0)
    if (cyclic := parents[roots] >= 0).any():
        at = int(roots[cyclic].min())
        rows.refuse(at, f"{rows.value('id', at)} is its own ancestor: its parents form a cycle.")
    if "depth" in rows:
        depths = depths + rows["depth"].fill_null(0).to_numpy()[roots]
    rows.refuse_any(depths > limits.MAX_DEPTH, lambda _: f"its dialogue is over {limits.MAX_DEPTH:,} turns deep.")
    rows = rows.with_columns(
        topic=rows["topic"].take(climb(parents, as_mask(rows["topic"].is_valid()))[0]),
        speaker=_speakers(rows, parents),
        split=_splits(rows, parents, roots, split_counts or {}),
        depth=pa.array(depths, pa.int32()),
    )
    # A row waits only for its ancestors, so a file that is parents first keeps its order within each tree.
    order = np.lexsort((depths, highest, roots))
    moved_to = np.append(np.argsort(order), -1)
    if (order[1:] < order[:-1]).any():
        rows = replace(rows, table=rows.table.take(order), places=rows.places[order])
    return Trees(rows, moved_to[parents[order]], moved_to[roots[order]], depths[order])


def _speakers(rows: Rows, parents: np.ndarray) -> pa.ChunkedArray:
    """Where none is given, A and B take turns from the last speaker that is."""
    last_given, steps, _ = climb(parents, as_mask(rows["speaker"].is_valid()))
    turns = steps + as_mask(pc.equal(rows["speaker"], "B"))[last_given]
    return pc.coalesce(rows["speaker"], pa.array(["A", "B"]).take(turns % 2))


def _splits(rows: Rows, parents: np.ndarray, roots: np.ndarray, others: Mapping[str, int]) -> pa.Array:
    codes = positions(rows["split"], SPLIT_NAMES)
    is_root = parents < 0
    # A root without a split joins the rest of its tree, or is the train trunk above a mixed one.
    given = np.flatnonzero(codes >= 0)
    codes_below = np.full(len(rows), -1)
    codes_below[roots[given]] = codes[given]
    codes_below[roots[given][codes_below[roots[given]] != codes[given]]] = TRAIN_CODE
    codes = np.where(is_root & (codes < 0), codes_below, codes)

    counts = Counter(others) + Counter(SPLITS[code] for code in codes[is_root & (codes >= 0)].tolist())
    unsplit = np.flatnonzero(is_root & (codes < 0))
    # Dealt in an order that comes from the ids, so that a sorted file gives each split a fair sample.
    shuffled = [hashlib.sha256(key.encode()).digest() for key in rows["id"].take(unsplit).to_pylist()]
    for _, at in sorted(zip(shuffled, unsplit.tolist(), strict=True)):
        split = next_split(counts)
        counts[split] += 1
        codes[at] = SPLITS.index(split)

    codes = codes[climb(parents, codes >= 0)[0]]
    rows.refuse_any(
        ~is_root & (codes != codes[parents]) & (codes[parents] != TRAIN_CODE),
        lambda at: (
            f"it is in {SPLITS[codes[at]]}, but replies to an utterance in {SPLITS[codes[parents[at]]]}, which would "
            "leak as its context. Keep a held-out utterance and all below it in one split, or delete the split column."
        ),
    )
    return SPLIT_NAMES.take(codes)
