"""How well predicted acts match people's."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from training.acts.classifier import BOTH, PAST


def confusion(gold: np.ndarray, predicted: np.ndarray, acts: int) -> np.ndarray:
    return np.bincount(gold * acts + predicted, minlength=acts * acts).reshape(acts, acts)


def accuracy(counts: np.ndarray) -> float | None:
    return ratio(counts.trace(), counts.sum())


def f1_scores(counts: np.ndarray) -> list[float | None]:
    return [ratio(2 * counts[act, act], counts[act].sum() + counts[:, act].sum()) for act in range(len(counts))]


def macro_f1(counts: np.ndarray) -> float | None:
    """The mean over the acts that people or the model used."""
    scores = [score for score in f1_scores(counts) if score is not None]
    return ratio(sum(scores), len(scores))


def ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def score_acts(
    acts: Sequence[str], gold: np.ndarray, predicted: np.ndarray, majority: int
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Metrics and details, from predictions as (row, view). `majority` is the commonest act in training."""
    counts, past = (confusion(gold, predicted[:, view], len(acts)) for view in (BOTH, PAST))
    metrics = {
        "accuracy": accuracy(counts),
        "macro_f1": macro_f1(counts),
        "past_only_accuracy": accuracy(past),
        "past_only_macro_f1": macro_f1(past),
        "majority_accuracy": ratio(counts[majority].sum(), len(gold)),
        "test_utterances": len(gold),
    }
    per_act = [
        {
            "act": act,
            "precision": ratio(counts[number, number], counts[:, number].sum()),
            "recall": ratio(counts[number, number], counts[number].sum()),
            "f1": f1,
            "support": int(counts[number].sum()),
        }
        for number, (act, f1) in enumerate(zip(acts, f1_scores(counts), strict=True))
    ]
    return metrics, {"confusion": counts.tolist(), "per_act": per_act}
