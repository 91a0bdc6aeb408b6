"""Fleiss' kappa (Fleiss 1971, Psychological Bulletin 76), for items with any number of raters from two up.

With n raters on an item, n[j] of whom chose class j, and means taken over items:

    p[j] = mean n[j] / n                        the class's share
    d[j] = mean n[j] (n - n[j]) / (n (n - 1))   the pairs of raters in which only the first chose j
    κ[j] = 1 - d[j] / (p[j] (1 - p[j]))
    κ    = 1 - Σ d[j] / (1 - Σ p[j]²)

Every item weighs the same. Where all have the same n, these are Fleiss' own formulas.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from dialoguegraph.agreement.votes import Votes

METHOD = (
    "Fleiss' kappa over all items with two or more labels. Where items have different numbers of raters, each item's "
    "own pairwise agreement and label shares are averaged."
)
# Landis and Koch (1977, Biometrics 33): each word with the highest kappa that it covers.
BANDS = [(0.2, "slight"), (0.4, "fair"), (0.6, "moderate"), (0.8, "substantial"), (1.0, "almost perfect")]


@dataclass(frozen=True)
class Sums:
    """For each group of items, the sums that kappa is made of: the items, and by class their p and their d."""

    items: np.ndarray
    shares: sparse.csr_array
    discord: sparse.csr_array

    def grouped(self, groups: sparse.csr_array | np.ndarray) -> "Sums":
        """Add up groups. Each row of `groups` says how often each of the present ones counts."""
        return Sums(
            groups @ self.items, sparse.csr_array(groups @ self.shares), sparse.csr_array(groups @ self.discord)
        )

    def total(self) -> "Sums":
        return self.grouped(np.ones((1, len(self.items))))

    def observed(self) -> np.ndarray:
        """The share of pairs of raters that agree."""
        return 1 - divide(self.discord.sum(axis=1), self.items)

    def by_chance(self) -> np.ndarray:
        return divide(self.shares.power(2).sum(axis=1), self.items**2)

    def kappa(self) -> np.ndarray:
        return beyond_chance(self.observed(), self.by_chance())

    def kappa_by_class(self) -> np.ndarray:
        shares = divide(self.shares.toarray(), self.items[:, None])
        return 1 - divide(self.discord.toarray(), shares * (1 - shares) * self.items[:, None])


def item_sums(votes: Votes) -> Sums:
    """Each item as a group of its own. All must have two labels or more."""
    counts = votes.counts
    raters = np.repeat(votes.sizes, np.diff(counts.indptr))
    shares, discord = counts.copy(), counts.copy()
    shares.data = counts.data / raters
    discord.data = shares.data * (raters - counts.data) / (raters - 1)
    return Sums(np.ones(len(votes.sizes)), shares, discord)


def beyond_chance(observed: np.ndarray, by_chance: np.ndarray) -> np.ndarray:
    return divide(observed - by_chance, 1 - by_chance)


def divide(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """NaN where the divisor is zero but for rounding: such a figure is undefined."""
    return above / np.where(below > 1e-10, below, np.nan)


def in_words(kappa: float) -> str:
    return "poor" if kappa < 0 else next(word for highest, word in BANDS if round(kappa, 9) <= highest)
