"""Logistic regression on the n-grams of an utterance, its parent and its first reply.

It trains in seconds and errs differently from a transformer, so a blend of the two beats both.
"""

import warnings

import numpy as np
import torch
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from torch import nn

from training.acts.classifier import BOTH, PAST
from training.acts.windows import EARLIER, Windows
from training.text.ngrams import NGrams

# For each view, the places in a window that are read, and how loudly.
READ = {PAST: {0: 1.0, 1: 0.7}, BOTH: {0: 1.0, 1: 0.7, EARLIER + 1: 0.5}}
MOST_WEIGHTS = 600_000
UNSEEN_LOGIT = -20.0


class LinearActs(nn.Module):
    bias: torch.Tensor

    def __init__(self, longest: int, acts: int) -> None:
        super().__init__()
        self.ngrams = NGrams(longest)
        self.register_buffer("bias", torch.zeros(len(READ), acts))
        for view in READ:
            self.register_buffer(f"weights{view}", torch.zeros(0, acts))

    def learn(self, windows: Windows, shares: np.ndarray) -> None:
        """Fit the raters' distributions. With nothing to learn from, it goes on giving every act the same score."""
        rows, acts = np.nonzero(shares)
        if not self.ngrams.longest or len(set(acts)) < 2:
            return
        self.ngrams.learn(windows.tokens, MOST_WEIGHTS // shares.shape[1])
        if not len(self.ngrams):
            return
        for view, features in enumerate(self.features(windows)):
            regression = LogisticRegression(C=5, solver="saga", max_iter=15, tol=0.01, random_state=0)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                regression.fit(features[rows], acts, sample_weight=shares[rows, acts])
            weights, bias = torch.zeros(features.shape[1], shares.shape[1]), self.bias[view].fill_(UNSEEN_LOGIT)
            bias[regression.classes_] = 0
            # Of two classes, scikit-learn scores only the second.
            scored = regression.classes_[-len(regression.coef_) :]
            weights[:, scored] = torch.from_numpy(regression.coef_.T).float()
            bias[scored] = torch.from_numpy(regression.intercept_).to(bias)
            self.register_buffer(f"weights{view}", weights)

    def features(self, windows: Windows) -> list[sparse.csr_array]:
        vectors = self.ngrams.vectors(windows.tokens)
        return [
            sparse.hstack([vectors[windows.links[:, place]] * scale for place, scale in read.items()], format="csr")
            for read in READ.values()
        ]

    def logits(self, windows: Windows) -> np.ndarray:
        """As (row, view, act)."""
        views = enumerate(self.features(windows))
        logits = [features @ self.get_buffer(f"weights{view}").cpu().numpy() for view, features in views]
        return np.stack(logits, axis=1) + self.bias.cpu().numpy()
