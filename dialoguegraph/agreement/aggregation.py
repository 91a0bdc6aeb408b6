"""One label for each item."""

import numpy as np
import pyarrow as pa

from dialoguegraph.agreement.confusion import rank_disputed
from dialoguegraph.agreement.dawid_skene import most_probable_classes
from dialoguegraph.agreement.votes import Votes, count_votes


def consensus(labels: pa.Table) -> pa.Table:
    """The table (task, label), sorted by task, with raters weighed by their estimated reliability.

    An item's consensus is always a label that someone gave it.
    """
    return _agree(count_votes(labels))


def disputes(labels: pa.Table) -> pa.Table:
    """The rows of the consensus on which raters differ, the most disputed first."""
    votes = count_votes(labels)
    return _agree(votes).take(rank_disputed(votes))


def _agree(votes: Votes) -> pa.Table:
    chosen = np.empty(len(votes.tasks), dtype=np.int64)
    chosen[votes.item] = votes.choice
    if (chosen[votes.item] != votes.choice).any():
        # A label that nobody could contradict says nothing about its rater.
        shared = votes.sizes > 1
        chosen[shared] = most_probable_classes(votes.of_items(shared))
    return pa.table({"task": votes.tasks, "label": votes.classes.take(chosen)})
