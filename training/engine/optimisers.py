"""How weights move: the optimisers and their schedules."""

from collections.abc import Callable, Iterable

import torch
from torch import nn

Schedule = Callable[[int, int], float]
"""From the step, counted from 0, and the number of steps to a share of the peak learning rate."""

WARM_UP = 0.1
LONGEST_WARM_UP = 4000
HEAD_RATE = 1e-3
BETAS = (0.9, 0.98)
WEIGHT_DECAY = 0.01


def warm_then_linear(step: int, steps: int) -> float:
    return min(1, (step + 1) / (WARM_UP * steps), (steps - step) / ((1 - WARM_UP) * steps))


def warm_then_root(step: int, steps: int) -> float:
    """PLATO-2's: after the warm-up, the rate falls with the inverse square root of the step."""
    progress = (step + 1) / min(LONGEST_WARM_UP, max(1, WARM_UP * steps))
    return min(progress, progress**-0.5)


def constant(step: int, steps: int) -> float:
    return 1


def trainable(parameters: Iterable[nn.Parameter]) -> list[nn.Parameter]:
    return [parameter for parameter in parameters if parameter.requires_grad]


def adamw(parameters: Iterable[nn.Parameter], rate: float) -> torch.optim.Optimizer:
    return torch.optim.AdamW(trainable(parameters), rate, betas=BETAS, weight_decay=WEIGHT_DECAY, fused=True)


def fine_tuner(backbone: nn.Module, head: nn.Module, rate: float) -> torch.optim.Optimizer:
    """AdamW, with a higher rate for the head, which starts from nothing."""
    groups = [
        {"params": trainable(backbone.parameters()), "lr": rate},
        {"params": trainable(head.parameters()), "lr": max(rate, HEAD_RATE)},
    ]
    return torch.optim.AdamW(groups, weight_decay=WEIGHT_DECAY, fused=True)
