"""Percentile intervals from resampling items (Efron and Tibshirani, An Introduction to the Bootstrap, 1993).

Every figure here is a function of sums over items. A large set is therefore dealt at random into blocks, which are
summed once and resampled in place of the items: the sums vary just as much, and the cost stops growing.
"""

import numpy as np
from scipy import sparse

from dialoguegraph.agreement.votes import Votes, tally

RESAMPLES = 1_000
MAX_BLOCKS = 2_000
LEVEL = 0.95


def draw_resamples(votes: Votes) -> tuple[sparse.csr_array, np.ndarray]:
    """Blocks by items, and resamples by blocks: how often each was drawn. The same labels give the same draws."""
    random = np.random.default_rng(0)
    items = len(votes.sizes)
    blocks = min(max(items, 1), MAX_BLOCKS)
    # Ordered by their labels and not their ids, so that renaming items moves no interval.
    order = np.argsort(votes.counts @ random.random(len(votes.classes)))
    dealt = tally(random.permutation(items) % blocks, order, (blocks, items))
    return dealt, draw_blocks(blocks, random)


def draw_blocks(blocks: int, random: np.random.Generator) -> np.ndarray:
    return random.multinomial(blocks, np.full(blocks, 1 / blocks), RESAMPLES).astype(float)


def interval(resampled: np.ndarray) -> list[float] | None:
    """The central range of a figure, or None where too many resamples leave it undefined or all give one value."""
    defined = resampled[~np.isnan(resampled)]
    if len(defined) < LEVEL * len(resampled) or np.ptp(defined) < 1e-10:
        return None
    return np.quantile(defined, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]).tolist()
