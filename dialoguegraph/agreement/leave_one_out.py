"""What each rater does to agreement. All items must have two labels or more."""

import numpy as np

from dialoguegraph.agreement.fleiss import Sums, beyond_chance, divide
from dialoguegraph.agreement.votes import Votes, tally


def agreement_with_others(votes: Votes) -> np.ndarray:
    """For each rater, the share of an item's other raters who gave the same label, averaged over their items."""
    raters = len(votes.workers)
    share = votes.allies / (votes.sizes[votes.item] - 1)
    return divide(np.bincount(votes.rater, share, raters), np.bincount(votes.rater, minlength=raters))


def kappa_without_each(votes: Votes, sums: Sums) -> np.ndarray:
    """Fleiss' kappa with each rater left out, from what their labels add to its sums: one pass serves all raters."""
    raters = len(votes.workers)
    size = votes.sizes[votes.item]
    # An item with two labels drops out along with either of them.
    stays = size > 2
    items = len(votes.sizes) - np.bincount(votes.rater, ~stays, raters)

    agreeing = sums.observed()
    pairs_left = (agreeing[votes.item] * size * (size - 1) - 2 * votes.allies) * stays
    change = pairs_left / np.maximum((size - 1) * (size - 2), 1) - agreeing[votes.item]
    observed = divide(agreeing.sum() + np.bincount(votes.rater, change, raters), items)

    # An item's shares go from counts / n to (counts - the label) / (n - 1).
    weight = stays / (size - 1)
    moved = tally(votes.rater, votes.item, (raters, len(votes.sizes)), weight - 1 / size) @ votes.counts
    moved -= tally(votes.rater, votes.choice, moved.shape, weight)
    shares = sums.shares.sum(axis=0)
    by_chance = divide(shares @ shares + 2 * (moved @ shares) + moved.power(2).sum(axis=1), items**2)
    return beyond_chance(observed, by_chance)
