"""Krippendorff's alpha for nominal labels (Krippendorff, Content Analysis, 2004).

With n raters on an item, n[j] of whom chose class j, N[j] labels of class j in all and N labels in all:

    α = 1 - (N - 1) · Σ items (n² - Σ n[j]²) / (n - 1) / (N² - Σ N[j]²)

Unlike kappa here, it weighs an item by its number of labels.
"""

import numpy as np
from scipy import sparse

from dialoguegraph.agreement.fleiss import divide
from dialoguegraph.agreement.votes import Votes


def alpha_terms(votes: Votes) -> sparse.csr_array:
    """For each item with two labels or more, what it adds to the first sum, and then to each N[j]."""
    discord = (votes.sizes**2 - votes.counts.power(2).sum(axis=1)) / (votes.sizes - 1)
    return sparse.hstack([sparse.csr_array(discord[:, None]), votes.counts], format="csr")


def alpha(sums: np.ndarray) -> np.ndarray:
    """Alpha for each row of summed terms."""
    discord, by_class = sums[:, 0], sums[:, 1:]
    labels = by_class.sum(axis=1)
    return 1 - divide((labels - 1) * discord, labels**2 - (by_class**2).sum(axis=1))
