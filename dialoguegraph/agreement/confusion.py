"""Where raters disagree: between which classes, and on which items."""

import numpy as np
from scipy import sparse

from dialoguegraph.agreement.votes import Votes


def confusion(votes: Votes) -> sparse.csr_array:
    """Of the labels j, the share in which another rater of the same item, picked at random, chose k.

    This is Krippendorff's coincidence matrix, Σ items n[j] (n[k] - [j = k]) / (n - 1), with rows scaled to sum to 1.
    All items must have two labels or more.
    """
    weighted = sparse.csr_array(votes.counts.multiply(1 / (votes.sizes[:, None] - 1)))
    pairs = sparse.csr_array(weighted.T @ votes.counts - sparse.diags_array(weighted.sum(axis=0)))
    pairs.data[pairs.data < 1e-6] = 0
    pairs.eliminate_zeros()
    pairs.sort_indices()
    pairs.data /= np.repeat(votes.counts.sum(axis=0), np.diff(pairs.indptr))
    return pairs


def rank_disputed(votes: Votes) -> np.ndarray:
    """The items that are not unanimous: the lowest share of agreeing pairs first, then the most labelled."""
    disputed = np.flatnonzero(np.diff(votes.counts.indptr) > 1)
    sizes = votes.sizes[disputed]
    agreeing = (votes.counts.power(2).sum(axis=1)[disputed] - sizes) / (sizes * (sizes - 1))
    return disputed[np.lexsort((-sizes, agreeing))]
