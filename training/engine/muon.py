"""Muon (Jordan et al. 2024) for a model's hidden matrices, and AdamW for the rest.

A small model from scratch learns much more in the same number of steps than with AdamW alone. torch's own Muon always
computes in bf16, which a CPU that lacks it emulates very slowly.
"""

from typing import Any

import torch
from torch import nn

from training.engine.optimisers import BETAS, WEIGHT_DECAY, trainable

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
ROUNDS = 5
NARROWEST = 32


class Muon(torch.optim.AdamW):
    def __init__(self, model: nn.Module, rate: float, bf16: bool) -> None:
        tables = {id(module.weight) for module in model.modules() if isinstance(module, nn.Embedding)}
        weights = trainable(model.parameters())
        matrices = {id(w): w for w in weights if w.dim() == 2 and min(w.shape) >= NARROWEST and id(w) not in tables}
        groups = [{"params": [w for w in weights if id(w) not in matrices]}, {"params": list(matrices.values())}]
        super().__init__(groups, rate, betas=BETAS, weight_decay=WEIGHT_DECAY, fused=True)
        self.dtype = torch.bfloat16 if bf16 else torch.float32

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        matrices = self.param_groups.pop()
        super().step()
        self.param_groups.append(matrices)
        for weight in (weight for weight in matrices["params"] if weight.grad is not None):
            # AdamW expects a `step` in whatever state it loads.
            state = self.state[weight] or {"step": torch.zeros(()), "momentum": torch.zeros_like(weight)}
            self.state[weight] = state
            direction = weight.grad.lerp(state["momentum"].lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM)
            # This scale gives the update the size of AdamW's, so that one rate serves both.
            size = 0.2 * max(weight.shape) ** 0.5
            weight.mul_(1 - matrices["lr"] * WEIGHT_DECAY)
            weight.sub_(orthogonalise(direction, self.dtype), alpha=matrices["lr"] * size)


def orthogonalise(matrix: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """Bring all singular values near 1."""
    tall, (a, b, c) = matrix.shape[0] > matrix.shape[1], NEWTON_SCHULZ
    wide = ((matrix.T if tall else matrix) / (matrix.norm() + 1e-7)).to(dtype)
    for _ in range(ROUNDS):
        gram = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(gram, gram, gram, beta=b, alpha=c), wide, beta=a)
    return wide.T if tall else wide
