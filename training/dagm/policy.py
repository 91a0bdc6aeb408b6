"""The policy network (Xu et al. 2018, equation 5 and section 7.3)."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from training.dagm.recurrent import BiGru, pad

WIDTH, HIDDEN = 100, 50


class Policy(nn.Module):
    """A state is that of the GRU over utterances beside that of the GRU over acts."""

    known: torch.Tensor
    """The acts that the generator saw in training. No other is ever chosen."""

    def __init__(self, vocabulary: int, acts: int) -> None:
        super().__init__()
        self.words, self.reader = nn.Embedding(vocabulary, WIDTH), BiGru(WIDTH, WIDTH)
        self.acts = nn.Embedding(acts, WIDTH)
        self.over_utterances, self.over_acts = nn.GRUCell(2 * WIDTH, WIDTH), nn.GRUCell(WIDTH, WIDTH)
        self.perceptron = nn.Sequential(nn.Linear(2 * WIDTH, HIDDEN), nn.Tanh(), nn.Linear(HIDDEN, acts))
        self.register_buffer("known", torch.ones(acts, dtype=torch.bool))
        nn.init.normal_(self.words.weight, std=0.1)

    def read(self, utterances: Sequence[Sequence[int]], acts: Sequence[int] | np.ndarray) -> torch.Tensor:
        tokens, real = pad(utterances, self.known.device)
        vectors = self.reader(self.words(tokens), real)[1]
        return torch.cat([vectors, self.acts(torch.as_tensor(acts, device=self.known.device))], dim=1)

    def advance(self, states: torch.Tensor, turns: torch.Tensor) -> torch.Tensor:
        """The states after one more turn each, as `read` gives them."""
        (vectors, acts), (of_utterances, of_acts) = turns.split(2 * WIDTH, dim=1), states.chunk(2, dim=1)
        return torch.cat([self.over_utterances(vectors, of_utterances), self.over_acts(acts, of_acts)], dim=1)

    def states(self, turns: torch.Tensor, parents: np.ndarray) -> torch.Tensor:
        """The state after each turn of some trees. A turn is taken once, however many dialogues pass through it."""
        level, places = np.flatnonzero(parents < 0), np.zeros(len(parents), np.int64)
        state, nodes, levels = turns.new_zeros(len(level), 2 * WIDTH), [], []
        while len(level):
            state = self.advance(state, turns[level])
            nodes.append(level)
            levels.append(state)
            places[level] = np.arange(len(level))
            level = np.flatnonzero(np.isin(parents, level))
            state = state[places[parents[level]]]
        return torch.cat(levels)[np.argsort(np.concatenate(nodes))]

    def logits(self, states: torch.Tensor) -> torch.Tensor:
        return self.perceptron(states).float().masked_fill(~self.known, -1e4)
