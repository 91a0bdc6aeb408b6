"""Samples, and their order as a function of the seed and the step alone, which is what lets a run resume exactly."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
import torch

POOL_SAMPLES = 4096


@dataclass(frozen=True)
class Samples:
    """What a recipe gives the engine. Samples are known by their numbers."""

    tokens: np.ndarray
    """The cost of each sample."""
    targets: np.ndarray
    """How many terms each adds to the loss."""
    loss: Callable[[np.ndarray], torch.Tensor]
    """The sum of those terms over some samples."""
    shapes: np.ndarray | None = None
    """Where batches are padded: a number for each sample, by which those of like length are put together."""

    def __len__(self) -> int:
        return len(self.tokens)


def cut(numbers: np.ndarray, tokens: np.ndarray, budget: int) -> list[np.ndarray]:
    """Cut samples, in order, into batches that hold `budget` tokens on average."""
    starts = np.cumsum(tokens[numbers]) - tokens[numbers]
    return np.split(numbers, np.flatnonzero(np.diff(starts // budget)) + 1) if len(numbers) else []


def epoch_batches(samples: Samples, budget: int, seed: int, epoch: int = 0) -> list[np.ndarray]:
    random = np.random.default_rng([seed, epoch])
    order = random.permutation(len(samples))
    if samples.shapes is not None:
        order = order[np.lexsort((samples.shapes[order], np.arange(len(order)) // POOL_SAMPLES))]
    batches = cut(order, samples.tokens, budget)
    return [batches[place] for place in random.permutation(len(batches))]


def endless_batches(samples: Samples, budget: int, seed: int) -> Iterator[np.ndarray]:
    for epoch in count():
        yield from epoch_batches(samples, budget, seed, epoch)
