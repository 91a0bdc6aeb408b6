"""Reading padded batches with recurrent networks."""

from collections.abc import Sequence
from contextlib import nullcontext
from itertools import chain

import numpy as np
import torch
from torch import nn
from torch.nn import functional


def pad(sequences: Sequence[Sequence[int]], device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Tokens as (time, sequence), and a mask of the real ones."""
    lengths = np.array([len(sequence) for sequence in sequences])
    real = np.arange(lengths.max()) < lengths[:, None]
    tokens = np.zeros(real.shape, np.int64)
    tokens[real] = np.fromiter(chain.from_iterable(sequences), np.int64)
    return torch.from_numpy(tokens.T.copy()).to(device), torch.from_numpy(real.T.copy()).to(device)


def mean_over_time(states: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
    return (states.float() * real[..., None]).sum(dim=0) / real.sum(dim=0)[:, None]


def run_through(network: nn.RNNBase, words: torch.Tensor) -> torch.Tensor:
    # Under autocast, cuDNN's recurrent kernels use fp16 and not bf16, and small gradients would vanish unscaled.
    with torch.autocast("cuda", enabled=False) if words.is_cuda else nullcontext():
        return network(words)[0]


class BiGru(nn.Module):
    """Two GRUs, for padded input. One bidirectional GRU would need packed input, which trains slowly on a CPU."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.forwards, self.backwards = nn.GRU(inputs, width), nn.GRU(inputs, width)

    def forward(self, words: torch.Tensor, real: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The states at each word, and each direction's last state."""
        count, lengths = real.shape[1], real.sum(dim=0)
        times, columns = torch.arange(len(real), device=real.device)[:, None], torch.arange(count, device=real.device)
        mirrored = torch.where(real, lengths - 1 - times, times) * count + columns

        def mirror(states: torch.Tensor) -> torch.Tensor:
            return functional.embedding(mirrored, states.flatten(0, 1))

        ahead, back = run_through(self.forwards, words), mirror(run_through(self.backwards, mirror(words)))
        return torch.cat([ahead, back], dim=2), torch.cat([ahead[lengths - 1, columns], back[0]], dim=1)
