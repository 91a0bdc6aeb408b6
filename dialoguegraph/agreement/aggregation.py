"""One label for each item."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.agreement.confusion import rank_disputed
from dialoguegraph.agreement.dawid_skene import most_probable_classes
from dialoguegraph.agreement.evidence import list_candidates
from dialoguegraph.agreement.votes import Votes, count_votes, number


def consensus(labels: pa.Table) -> pa.Table:
    """The table (task, label), sorted by task, with raters weighed by their estimated reliability.

    An item's consensus is always a label that someone gave it.
    """
    return _agree([count_votes(labels)])


def consensus_of_batches(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> pa.Table:
    """The same table in a fraction of the memory, for labels that come sorted by task."""
    return _agree([count_votes(part) for part in _whole_items(batches, schema)])


def disputes(labels: pa.Table) -> pa.Table:
    """The rows of the consensus on which raters differ, the most disputed first."""
    votes = count_votes(labels)
    return _agree([votes]).take(rank_disputed(votes))


def _whole_items(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> Iterator[pa.Table]:
    held = schema.empty_table()
    for batch in filter(len, batches):
        rows = pa.concat_tables([held, pa.table(batch)])
        last = pc.index(rows["task"], rows["task"][-1]).as_py()
        yield rows[:last]
        held = rows[last:]
    yield held


def _agree(parts: list[Votes]) -> pa.Table:
    """Empties `parts`, so that each is freed once it has been read."""
    _, workers = number(pa.chunked_array([votes.workers for votes in parts]))
    _, classes = number(pa.chunked_array([votes.classes for votes in parts]))
    tasks = pa.chunked_array([votes.tasks for votes in parts])
    chosen, shared = np.empty(len(tasks), np.int16), np.empty(len(tasks), bool)
    candidates, start = [], 0
    while parts:
        votes = parts.pop(0).among(workers, classes)
        chosen[start + votes.item] = votes.choice
        # A label that nobody could contradict says nothing about its rater.
        shared[start : start + len(votes.tasks)] = compared = votes.sizes > 1
        if compared.any():
            candidates.append(list_candidates(votes.of_items(compared)))
        start += len(votes.tasks)
    if any(part.sizes.max() > 1 for part in candidates):
        chosen[shared] = np.concatenate(most_probable_classes(candidates, len(classes)))
    return pa.table({"task": tasks, "label": classes.take(chosen)})
