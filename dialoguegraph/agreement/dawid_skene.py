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
from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.special import gammaln

from dialoguegraph.agreement.evidence import Candidates, Cells, list_cells

MAX_ROUNDS = 50
TOLERANCE = 1e-4
# The priors are most of a round's cost and settle early, so later rounds keep them.
PRIOR_ROUNDS = 5
# A strength is a power of two, up to this one: in effect, no differences between raters.
MAX_POWER = 14


def most_probable_classes(parts: Sequence[Candidates], classes: int) -> list[np.ndarray]:
    """A class for each item of each part. A tie goes to the label with more votes, and then to the first by name."""
    cells, places = list_cells(parts, classes)
    beliefs = [_normalise(part, part.votes) for part in parts]
    for done in range(MAX_ROUNDS):
        counts, prevalence = np.zeros(len(cells.row)), np.ones(classes)
        for part, place, belief in zip(parts, places, beliefs, strict=True):
            counts[place] += part.evidence.T @ belief.astype(float)
            prevalence += np.bincount(part.truth, belief, classes)
        totals = np.bincount(cells.row, counts)
        if done == 0:
            crowd = _crowd_matrix(cells, counts, classes)
        if done < PRIOR_ROUNDS:
            expected = _expected_rates(cells, counts, crowd)
            strength = _fit_strength(counts, expected, totals)
        log_rates = _exact(np.log((counts + strength * expected) / (totals[cells.row] + strength)))
        log_prevalence = _exact(np.log(prevalence))

        change = 0.0
        for part, place, belief in zip(parts, places, beliefs, strict=True):
            scores = part.evidence @ log_rates[place] + log_prevalence[part.truth]
            revised = _normalise(part, np.exp(scores - part.over_item(np.maximum, scores)))
            change += np.abs(revised - belief).sum(dtype=float)
            belief[:] = revised
        if change < TOLERANCE * sum(map(len, beliefs)):
            break
    return [_best(part, belief) for part, belief in zip(parts, beliefs, strict=True)]


def _normalise(part: Candidates, weights: np.ndarray) -> np.ndarray:
    # Single precision holds every share on the grid.
    return _exact(weights / part.over_item(np.add, weights)).astype(np.float32)


def _best(part: Candidates, belief: np.ndarray) -> np.ndarray:
    best = np.flatnonzero(belief == part.over_item(np.maximum, belief))
    return part.truth[best[np.searchsorted(best, part.starts())]]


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


def _exact(values: np.ndarray) -> np.ndarray:
    """Round to a grid on which floats add without error, so that no sum depends on ids or on parts."""
    return np.rint(values * 2.0**24) / 2.0**24
