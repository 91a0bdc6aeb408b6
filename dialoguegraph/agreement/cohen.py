"""Cohen's kappa (Cohen 1960, Educational and Psychological Measurement 20) for pairs of raters.

Over the items that both labelled, where they agree on a share o and choose class j in shares a[j] and b[j]:

    κ = (o - Σ a[j] b[j]) / (1 - Σ a[j] b[j])
"""

from typing import NamedTuple

import numpy as np

from dialoguegraph.agreement.fleiss import beyond_chance
from dialoguegraph.agreement.votes import Votes, tally

# Pairs grow with the square of the raters, so only the busiest are paired.
MAX_RATERS = 200


class Pairs(NamedTuple):
    first: np.ndarray
    second: np.ndarray
    items: np.ndarray
    observed: np.ndarray
    kappa: np.ndarray


def compare_pairs(votes: Votes) -> Pairs:
    """Every pair of the busiest raters that shares an item."""
    busiest = np.sort(np.argsort(-np.bincount(votes.rater), kind="stable")[:MAX_RATERS])
    kept = np.isin(votes.rater, busiest)
    item, rater, choice = votes.item[kept], np.searchsorted(busiest, votes.rater[kept]), votes.choice[kept]
    size, items = len(busiest), len(votes.sizes)
    rated = tally(item, rater, (items, size))
    chose = tally(choice * size + rater, item, (len(votes.classes) * size, items))

    shared, agreed, by_chance = np.zeros((3, size, size))
    for start in np.unique(choice) * size:
        chose_it = chose[start : start + size]
        # How often the row's rater chose this class on items that the column's rater also labelled.
        margin = (chose_it @ rated).toarray()
        shared += margin
        by_chance += margin * margin.T
        agreed += (chose_it @ chose_it.T).toarray()

    pair = np.nonzero(np.triu(shared, 1))
    observed = agreed[pair] / shared[pair]
    kappa = beyond_chance(observed, by_chance[pair] / shared[pair] ** 2)
    return Pairs(busiest[pair[0]], busiest[pair[1]], shared[pair], observed, kappa)
