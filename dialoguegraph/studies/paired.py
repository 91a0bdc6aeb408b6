"""Means and paired comparisons by Student's t. The unit is the item: a context or an opener that every model met.

Scores within an item are not independent, so each model's are first averaged over its raters and utterances.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import TypedDict

import numpy as np
from scipy.special import stdtr, stdtrit

from dialoguegraph.agreement.bootstrap import LEVEL

TOO_FEW = "It takes two items or more."
NO_SPREAD = "Every item gives the same value, so the error cannot be estimated."


class Estimate(TypedDict):
    items: int
    mean: float | None
    interval: list[float] | None
    reason: str | None


class Comparison(Estimate):
    """`mean` is the first model's less the second's. `p` is two-sided."""

    first: str
    second: str
    t: float | None
    p: float | None
    p_holm: float | None


def estimate(values: Sequence[float], lowest: float = -math.inf, highest: float = math.inf) -> Estimate:
    """The mean and its 95% interval, cut to the range of the scale."""
    mean, error = float(np.mean(values)) if values else None, _standard_error(values)
    if mean is None or error is None:
        reason = TOO_FEW if len(values) < 2 else NO_SPREAD
        return {"items": len(values), "mean": mean, "interval": None, "reason": reason}
    margin = float(stdtrit(len(values) - 1, (1 + LEVEL) / 2)) * error
    interval = np.clip([mean - margin, mean + margin], lowest, highest).tolist()
    return {"items": len(values), "mean": mean, "interval": interval, "reason": None}


def compare(by_model: Mapping[str, Mapping[str, float]]) -> list[Comparison]:
    """Each pair of models, on the items that both have a value for."""
    rows: list[Comparison] = []
    for (first, ours), (second, theirs) in combinations(by_model.items(), 2):
        differences = [value - theirs[item] for item, value in ours.items() if item in theirs]
        error = _standard_error(differences)
        t = None if error is None else float(np.mean(differences)) / error
        p = None if t is None else float(2 * stdtr(len(differences) - 1, -abs(t)))
        rows.append({"first": first, "second": second, **estimate(differences), "t": t, "p": p, "p_holm": None})
    _adjust(rows)
    return rows


def _adjust(rows: list[Comparison]) -> None:
    """Holm's correction: the i-th smallest p, from 0, is multiplied by the number of pairs less i, and none falls."""
    highest = 0.0
    for rank, (p, index) in enumerate(sorted((row["p"], i) for i, row in enumerate(rows) if row["p"] is not None)):
        rows[index]["p_holm"] = highest = max(highest, min(1.0, p * (len(rows) - rank)))


def _standard_error(values: Sequence[float]) -> float | None:
    if len(values) < 2 or np.ptp(values) < 1e-10:
        return None
    return float(np.std(values, ddof=1)) / math.sqrt(len(values))
