"""GPT-2's layers as plain tensor calls, for inference.

With a small model, most of a decoding step goes on getting through transformers' modules, and not on arithmetic.
"""

from typing import Any

import torch

from training.plato.attention import Sight, mix


class LeanGpt2:
    """Computes what `GPT2Model` does in evaluation mode, on that model's own weights."""

    def __init__(self, body: Any) -> None:
        config = body.config
        self.heads, self.epsilon, self.positions = config.n_head, config.layer_norm_epsilon, body.wpe.weight
        self.layers: list[tuple[Any, ...]] = [
            (
                layer.attn.scaling,
                layer.mlp.act.forward,
                *((part.weight, part.bias) for part in (layer.ln_1, layer.attn.c_attn, layer.attn.c_proj)),
                *((part.weight, part.bias) for part in (layer.ln_2, layer.mlp.c_fc, layer.mlp.c_proj)),
            )
            for layer in body.h
        ]
        self.last_norm = body.ln_f.weight, body.ln_f.bias

    def normalise(self, states: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        return torch.layer_norm(states, weight.shape, weight, bias, self.epsilon)

    def __call__(self, vectors: torch.Tensor, positions: torch.Tensor, sight: Sight) -> torch.Tensor:
        states = vectors + self.positions.index_select(0, positions)
        for scaling, activate, first_norm, split, join, second_norm, widen, narrow in self.layers:
            heads = project(self.normalise(states, *first_norm), *split).view(states.shape[0], 3 * self.heads, -1)
            mixed = mix(heads[:, : self.heads], heads[:, self.heads :], sight, scaling)
            states += project(mixed.flatten(1), *join)
            states += project(activate(project(self.normalise(states, *second_norm), *widen)), *narrow)
        return self.normalise(states, *self.last_norm)


def project(states: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    return torch.addmm(bias, states, weight)
