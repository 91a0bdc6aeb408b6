"""Each item's most probable class, by Dawid and Skene's model with raters' error rates partly pooled.

Dawid and Skene (1979, Applied Statistics 28) give rater r a matrix θ[r, k, j], the chance of choosing j when the
truth is k, and alternate between the items' classes and the matrices:

    P(item is k) ∝ π[k] · Π θ[r, k, label of r]

Estimated freely, a matrix needs far more labels than most raters give. So each is drawn towards the crowd's:

    θ[r, k, j] = (count[r, k, j] + s · m[r, k, j]) / (count[r, k] + s)

m is the crowd's matrix, with the odds of being right moved by the rater's overall skill, itself a pooled estimate.
The strength s maximises the Dirichlet-multinomial likelihood of the counts, so it is high where raters are alike.
The crowd's matrix comes from the plain vote and then stays fixed: raters err together on hard items, and a matrix
that was estimated again would explain those errors by letting one class swallow its neighbour.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
from scipy import sparse
from scipy.special import gammaln

from dialoguegraph.agreement.votes import Votes

# An item's class is sought among its most chosen labels only, so the cost follows the labels and not the classes.
MAX_CANDIDATES = 5
MAX_ROUNDS = 50
TOLERANCE = 1e-4
# The priors are most of a round's cost and settle early, so later rounds keep them.
PRIOR_ROUNDS = 5
# A strength is a power of two, up to this one: in effect, no differences between raters.
MAX_POWER = 14


@dataclass(frozen=True)
class Candidates:
    """The classes that each item may have, item by item, most chosen first."""

    item: np.ndarray
    truth: np.ndarray
    votes: np.ndarray
    starts: np.ndarray

    def normalise(self, weights: np.ndarray) -> np.ndarray:
        return _exact(weights / np.bincount(self.item, weights)[self.item])

    def gap_to_best(self, scores: np.ndarray) -> np.ndarray:
        return scores - np.maximum.reduceat(scores, self.starts)[self.item]


@dataclass(frozen=True)
class Cells:
    """The cells (rater, truth, choice) of the raters' matrices that some label can fall in."""

    rater: np.ndarray
    truth: np.ndarray
    choice: np.ndarray
    # Numbers the rows (rater, truth).
    row: np.ndarray
    # Candidates by cells: 1 where a label of the item falls in the cell if the candidate is true.
    evidence: sparse.csr_array


def most_probable_classes(votes: Votes) -> np.ndarray:
    """A class for each item. A tie goes to the label with more votes, and then to the first by name."""
    candidates = _list_candidates(votes)
    cells = _list_cells(votes, candidates)
    belief = candidates.normalise(candidates.votes)
    crowd = _crowd_matrix(cells, cells.evidence.T @ belief, len(votes.classes))
    for done in range(MAX_ROUNDS):
        counts = cells.evidence.T @ belief
        totals = np.bincount(cells.row, counts)
        if done < PRIOR_ROUNDS:
            expected = _expected_rates(cells, counts, crowd)
            strength = _fit_strength(counts, expected, totals)
        rates = (counts + strength * expected) / (totals[cells.row] + strength)
        prevalence = np.bincount(candidates.truth, belief) + 1
        scores = cells.evidence @ _exact(np.log(rates)) + _exact(np.log(prevalence))[candidates.truth]
        gaps = candidates.gap_to_best(scores)
        belief, before = candidates.normalise(np.exp(gaps)), belief
        if np.abs(belief - before).mean() < TOLERANCE:
            break
    best = np.flatnonzero(gaps == 0)
    return candidates.truth[best[np.searchsorted(best, candidates.starts)]]


def _list_candidates(votes: Votes) -> Candidates:
    counts = votes.counts.tocoo()
    order = np.argsort(counts.row * (votes.sizes.max() + 1) - counts.data, kind="stable")
    kept = order[np.arange(len(order)) - votes.counts.indptr[counts.row] < MAX_CANDIDATES]
    item = counts.row[kept].astype(np.int64)
    return Candidates(item, counts.col[kept], counts.data[kept], np.flatnonzero(np.diff(item, prepend=-1)))


def _list_cells(votes: Votes, candidates: Candidates) -> Cells:
    classes = len(votes.classes)
    label_starts = np.concatenate([[0], np.cumsum(votes.sizes)])
    labels = sparse.csr_array((np.ones(len(votes.item)), votes.rater * classes + votes.choice, label_starts))
    pairs = labels[candidates.item]
    cell, keys = _distinct(
        pairs.indices.astype(np.int64) * classes + np.repeat(candidates.truth, np.diff(pairs.indptr))
    )
    rater, choice, truth = keys // classes**2, keys // classes % classes, keys % classes
    row, _ = _distinct(rater * classes + truth)
    return Cells(rater, truth, choice, row, sparse.csr_array((pairs.data, cell, pairs.indptr)))


def _crowd_matrix(cells: Cells, counts: np.ndarray, classes: int) -> np.ndarray:
    """The typical rater's matrix. Raters weigh as in a random-effects mean, so that a busy one cannot set it."""
    _, strength = _skill(cells, counts, _pool_classes(cells, counts, classes))
    weights = (strength + 1) / (strength + np.bincount(cells.rater, counts))
    return _pool_classes(cells, counts * weights[cells.rater], classes)


def _pool_classes(cells: Cells, counts: np.ndarray, classes: int) -> np.ndarray:
    """One matrix for all raters. A rare class's row is drawn towards the overall accuracy and the commonest errors."""
    table = np.bincount(cells.truth * classes + cells.choice, _exact(counts), classes**2).reshape(classes, classes)
    accuracy = (table.trace() + 1) / (table.sum() + 2)
    errors = table.sum(axis=0) - table.diagonal() + 1
    expected = (1 - accuracy) * errors / (errors.sum() - errors)[:, None]
    np.fill_diagonal(expected, accuracy)
    totals = table.sum(axis=1, keepdims=True)
    strength = _fit_strength(table, expected, totals)
    return (table + strength * expected) / (totals + strength)


def _expected_rates(cells: Cells, counts: np.ndarray, crowd: np.ndarray) -> np.ndarray:
    """m: the crowd's matrix at each rater's skill."""
    odds = _skill(cells, counts, crowd)[0][cells.rater]
    usual = crowd.diagonal()[cells.truth]
    return (
        crowd[cells.truth, cells.choice] * np.where(cells.truth == cells.choice, odds, 1) / (usual * odds + 1 - usual)
    )


def _skill(cells: Cells, counts: np.ndarray, crowd: np.ndarray) -> tuple[np.ndarray, float]:
    """Each rater's odds of being right over the crowd's on the same items, and the strength that pooled them."""
    given = np.bincount(cells.rater, counts)
    hits = np.bincount(cells.rater, counts * (cells.truth == cells.choice))
    # The small terms serve raters with no label here, whose odds come out as 1.
    usual = (np.bincount(cells.rater, _exact(counts * crowd.diagonal()[cells.truth])) + 1e-3) / (given + 2e-3)
    strength = _fit_strength(np.concatenate([hits, given - hits]), np.concatenate([usual, 1 - usual]), given)
    return (hits / usual + strength) / ((given - hits) / (1 - usual) + strength), strength


def _fit_strength(counts: np.ndarray, expected: np.ndarray, totals: np.ndarray) -> float:
    """The s that maximises Π rows Γ(s) / Γ(total + s) · Π cells Γ(count + s·m) / Γ(s·m)."""

    @cache
    def likelihood(strength: float) -> float:
        prior = strength * expected
        return (gammaln(strength) - gammaln(totals + strength)).sum() + (gammaln(counts + prior) - gammaln(prior)).sum()

    def past_the_top(power: int) -> bool:
        # Where the counts say nothing the likelihood is flat, and rounding must not decide.
        return likelihood(2.0 ** (power + 1)) < likelihood(2.0**power) - 1e-3

    return 2.0 ** bisect_left(range(MAX_POWER), True, key=past_the_top)


def _distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    encoded = pa.array(keys).dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary.to_numpy()


def _exact(values: np.ndarray) -> np.ndarray:
    """Round to a grid on which floats add without error, so that no sum depends on the order of ids."""
    return np.rint(values * 2.0**24) / 2.0**24
