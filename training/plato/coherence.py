"""PLATO-2's stage 2.2: a copy of the network reads context and reply together, and says whether they cohere."""

from dataclasses import replace

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from training.plato.layouts import BLANK, TOKEN, Layout, Strip
from training.plato.network import Network

MASKED_SHARE = 0.15


class Coherence(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network, width = network, network.width
        self.judge = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1))

    def forward(self, layout: Layout) -> torch.Tensor:
        strip = layout.recognition()
        return self.verdicts(self.network(strip)[0], strip)

    def verdicts(self, states: torch.Tensor, strip: Strip) -> torch.Tensor:
        return self.judge(self.network.pick(states, strip.slots))[:, 0].float()

    def losses(self, layout: Layout, true: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        """The mean losses of coherence and of masked language modelling.

        False pairs are masked too, or the masks would give the answer away, but only true ones are filled in.
        """
        strip, network = layout.recognition(), self.network
        tokens = strip.inputs[TOKEN]
        chance, fate = torch.rand(2, len(tokens)).numpy()
        chosen = (chance < MASKED_SHARE) & (tokens != BLANK) & (tokens != network.end)
        # As in BERT: most become blanks, a tenth another token, and a tenth stay.
        others = tokens[torch.randperm(len(tokens)).numpy()]
        inputs = strip.inputs.copy()
        inputs[TOKEN] = np.select([chosen & (fate < 0.8), chosen & (fate < 0.9)], [BLANK, others], tokens)
        states, _ = network(replace(strip, inputs=inputs))
        logits = self.verdicts(states, strip)
        asked = np.flatnonzero(chosen & np.repeat(true, strip.ends - strip.slots))
        filling = network.surprise(states, asked, tokens[asked]).sum() / max(1, len(asked))
        return functional.binary_cross_entropy_with_logits(logits, network.tensor(true).float()), filling
