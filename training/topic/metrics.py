"""Precision and recall of "this reply continues its dialogue", and the threshold between them."""

import math
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from training.acts.metrics import ratio


def choose_threshold(true_scores: np.ndarray, recall: float) -> float:
    """The highest threshold at which that share of true replies keep their context."""
    return float(np.sort(true_scores)[-math.ceil(round(recall * len(true_scores), 6))])


def at_threshold(scores: np.ndarray, true: np.ndarray, threshold: float) -> dict[str, float | None]:
    kept = scores >= threshold
    hits = int((kept & true).sum())
    return {"threshold": threshold, "precision": ratio(hits, kept.sum()), "recall": ratio(hits, true.sum())}


def score_topic(scores: np.ndarray, true: np.ndarray, threshold: float) -> tuple[dict[str, Any], dict[str, Any]]:
    metrics: dict[str, Any] = {"auc": None, **at_threshold(scores, true, threshold), "test_pairs": len(scores)}
    if not len(scores):
        reason = "The test split has no pairs: it needs replies from two topics or trees."
        return metrics | {"reason": reason}, {"curve": []}
    metrics["auc"] = float(roc_auc_score(true, scores))
    if metrics["precision"] is None:
        metrics["reason"] = "Precision is undefined, as no test pair reaches the threshold."
    return metrics, {"curve": [at_threshold(scores, true, hundredths / 100) for hundredths in range(101)]}
