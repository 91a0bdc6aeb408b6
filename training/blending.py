"""Weighing several models' scores on validation data."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

PULL = 10.0
"""How strongly the weights are held at their defaults: about as much as a few dozen samples can move them."""


def fit_blend(scores: np.ndarray, targets: np.ndarray, defaults: np.ndarray) -> np.ndarray:
    """The weights under which `scores` (sample, class, model) best predict the distributions in `targets`."""

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs, drift = log_softmax(scores @ weights, axis=1), weights - defaults
        gradient = np.einsum("sc,scm->m", np.exp(logs) - targets, scores) + 2 * PULL * drift
        return PULL * drift @ drift - (targets * logs).sum(), gradient

    return minimize(cost, defaults, jac=True, method="L-BFGS-B").x if len(scores) else defaults
