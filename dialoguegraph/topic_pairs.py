"""Samples for a topic-switch classifier: every edge, and for each one a reply that belongs elsewhere.

Edges are shuffled through a temporary file, and each takes its false reply from those shuffled near it. So memory stays
flat, and a reply is false about as often as it is true: a small pool of false replies would be learnt by heart.
"""

import tempfile
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.errors import Refused
from dialoguegraph.forest import Forest
from dialoguegraph.schemas import TEXT, TOPIC_PAIRS
from dialoguegraph.selection import Selection
from dialoguegraph.splits import SPLITS

BUCKETS = 256
HAND_ROWS = 25_000
# `place` is where an edge falls in the shuffle, and `draw` chooses its false reply. Both lie between 0 and 1.
EDGES = pa.schema(
    [
        *((name, TEXT) for name in ("first_id", "second_id", "first", "second", "split", "topic", "tree")),
        ("place", pa.float64()),
        ("draw", pa.float64()),
    ]
)


def topic_pairs(forests: Iterable[Forest], selection: Selection, seed: int) -> Iterator[pa.RecordBatch]:
    """Each edge with label 1, then its context with another topic's reply from the same split and label 0.

    Where a split has fewer than two topics, the reply is from another tree. A split that has a single tree has no
    false replies, and gives no rows. A selection picks among the rows that the whole corpus gives.
    """
    if seed < 0:
        raise Refused("The seed must be 0 or more.", field="seed")
    random = np.random.default_rng(seed)
    with tempfile.TemporaryFile() as spool:
        count, spares = _shuffle_into(spool, (_edges(forest, random) for forest in forests))
        for hand in _hands(spool, count):
            if (rows := _pair_up(hand, spares, selection)).num_rows:
                yield from rows.to_batches()


def _edges(forest: Forest, random: np.random.Generator) -> pa.Table:
    rows = np.flatnonzero(forest.parents >= 0)
    first = forest.utterances.select(["id", "text"]).take(forest.parents[rows])
    second = forest.utterances.select(["id", "text", "split", "topic"]).take(rows)
    tree = forest.utterances["id"].take(forest.roots[rows])
    # Two numbers for each edge in turn, so that the result does not depend on how the trees were batched.
    place, draw = random.random((len(rows), 2)).T
    texts = [first["id"], second["id"], first["text"], second["text"], second["split"], second["topic"], tree]
    return pa.table([*texts, place, draw], schema=EDGES)


def _shuffle_into(spool: IO[bytes], parts: Iterable[pa.Table]) -> tuple[int, dict[str, pa.Table]]:
    """Write each part as BUCKETS batches. Return the number of edges, and each split's spares."""
    count, spares = 0, dict.fromkeys(SPLITS, EDGES.empty_table())
    with pa.ipc.new_file(spool, EDGES) as writer:
        for edges in parts:
            if not edges.num_rows:
                continue
            count += edges.num_rows
            for split in SPLITS:
                spares[split] = _spares(
                    pa.concat_tables([spares[split], edges.filter(pc.equal(edges["split"], split))])
                )
            (shuffled,) = edges.sort_by("place").combine_chunks().to_batches()
            bounds = np.searchsorted(shuffled["place"].to_numpy(), np.arange(BUCKETS + 1) / BUCKETS)
            for start, stop in pairwise(bounds):
                writer.write_batch(shuffled[start:stop])
    return count, spares


def _spares(edges: pa.Table) -> pa.Table:
    """The first edges of the first two topics and trees. With them, a hand that is all one topic still has a choice."""
    firsts = {
        pc.index(edges[column], value).as_py()
        for column in ("topic", "tree")
        for value in pc.unique(edges[column]).drop_null()[:2]
    }
    return edges.take(pa.array(sorted(firsts), pa.int64()))


def _hands(spool: IO[bytes], count: int) -> Iterator[pa.Table]:
    """The shuffled edges, about HAND_ROWS at a time."""
    reader = pa.ipc.open_file(spool)
    hands = min(BUCKETS, count // HAND_ROWS + 1)
    for buckets in np.array_split(np.arange(BUCKETS), hands):
        numbers = np.add.outer(np.arange(0, reader.num_record_batches, BUCKETS), buckets).ravel()
        yield pa.Table.from_batches(map(reader.get_batch, numbers), EDGES).combine_chunks().sort_by("place")


def _pair_up(hand: pa.Table, spares: dict[str, pa.Table], selection: Selection) -> pa.Table:
    pool = pa.concat_tables([hand, *spares.values()]).combine_chunks()
    false = np.full(pool.num_rows, -1)
    for split, spare in spares.items():
        column = "topic" if pc.count_distinct(spare["topic"]).as_py() > 1 else "tree"
        if pc.count_distinct(spare[column]).as_py() > 1:
            rows = np.flatnonzero(Selection(split).mask(pool))
            groups = pool[column].take(rows).combine_chunks().dictionary_encode(null_encoding="encode").indices
            false[rows] = rows[_outsiders(groups.to_numpy(), pool["draw"].to_numpy()[rows])]
    true = np.flatnonzero((false[: hand.num_rows] >= 0) & selection.mask(hand))
    first = pool.select(["first_id", "first", "split"]).take(np.repeat(true, 2))
    second = pool.select(["second_id", "second"]).take(np.column_stack([true, false[true]]).ravel())
    label = np.tile(np.array([1, 0], np.int8), len(true))
    columns = [first["first_id"], second["second_id"], first["first"], second["second"], label, first["split"]]
    return pa.table(columns, schema=TOPIC_PAIRS)


def _outsiders(groups: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """For each row, one drawn evenly from the rows of the other groups."""
    counts = np.bincount(groups)
    sizes, starts = counts[groups], (np.cumsum(counts) - counts)[groups]
    picks = (draws * (len(groups) - sizes)).astype(np.int64)
    return np.argsort(groups, kind="stable")[np.where(picks < starts, picks, picks + sizes)]
