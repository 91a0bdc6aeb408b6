"""The generation network (Xu et al. 2018, section 7.1): a biGRU encoder, and a GRU decoder with additive attention."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional

from training.dagm.recurrent import BiGru, mean_over_time, pad

NO_ACT = -1


class Source(NamedTuple):
    """What the decoder attends to, as (source, word, …)."""

    states: torch.Tensor
    keys: torch.Tensor
    padding: torch.Tensor


class Seq2Seq(nn.Module):
    def __init__(self, vocabulary: int, acts: int, embedding: int, width: int, dropout: float) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        # An act is one more word, and so is its absence.
        self.words = nn.Embedding(vocabulary + 1 + acts, embedding)
        nn.init.normal_(self.words.weight, std=embedding**-0.5)
        self.scale = embedding**0.5 / 2
        self.encoder, self.start = BiGru(embedding, width), nn.Linear(2 * width, width)
        self.keys, self.query = nn.Linear(2 * width, width // 2), nn.Linear(width, width // 2, bias=False)
        self.energy = nn.Parameter(torch.randn(width // 2) * width**-0.5)
        self.cell = nn.GRUCell(embedding + 2 * width, width)
        self.readout = nn.Sequential(
            nn.Dropout(dropout), nn.Linear(embedding + 3 * width, embedding), nn.LayerNorm(embedding)
        )
        self.dropout, self.bias = nn.Dropout(dropout), nn.Parameter(torch.zeros(vocabulary))

    def source_of(self, act: int, *utterances: Sequence[int]) -> list[int]:
        """The act, then the utterances, latest first."""
        return [self.vocabulary + 1 + act, *(token for utterance in utterances for token in utterance)]

    def embed(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.dropout(self.words(tokens) * self.scale)

    def encode(self, sources: Sequence[Sequence[int]], rivals: Sequence[int] = ()) -> tuple[Source, torch.Tensor]:
        """The sources, and the decoder's first state as (source, width).

        Given `rivals`, a list of acts, each source is read with the mean of the others in place of its own act.
        """
        tokens, real = pad(sources, self.bias.device)
        words = self.embed(tokens)
        if rivals:
            everyone = self.embed(tokens.new_tensor(rivals) + self.vocabulary + 1).sum(dim=0)
            words[0] = (everyone - words[0]) / (len(rivals) - 1)
        states, last = self.encoder(words, real)
        states = states.transpose(0, 1)
        keys = 2 * self.keys(states)
        source = Source(states.to(keys.dtype).contiguous(), keys, (~real.T[:, None] * -1e4).to(keys.dtype))
        return source, self.start(last).tanh().float()

    def represent(self, utterances: Sequence[Sequence[int]]) -> torch.Tensor:
        """The encoder's mean state over each utterance."""
        tokens, real = pad(utterances, self.bias.device)
        return mean_over_time(self.encoder(self.embed(tokens), real)[0], real)

    def attend(self, source: Source, state: torch.Tensor) -> torch.Tensor:
        """What each state of (source, beam, width) reads in its source."""
        # tanh(x) is 2 sigmoid(2x) - 1, and the softmax ignores the 1. On a CPU, torch's sigmoid is far faster.
        energies = (source.keys[:, None] + 2 * self.query(state)[:, :, None]).sigmoid_() @ (2 * self.energy)
        return (energies + source.padding).softmax(dim=2) @ source.states

    def advance(self, words: torch.Tensor, state: torch.Tensor, attended: torch.Tensor) -> torch.Tensor:
        return self.cell(torch.cat([words.to(attended.dtype), attended], dim=1), state)

    def read_out(self, words: torch.Tensor, state: torch.Tensor, attended: torch.Tensor) -> torch.Tensor:
        return self.readout(torch.cat([words, state, attended], dim=-1))

    def logits(self, readout: torch.Tensor) -> torch.Tensor:
        return functional.linear(readout, self.words.weight[: self.vocabulary], self.bias).float()

    def forward(self, sources: Sequence[Sequence[int]], replies: Sequence[Sequence[int]]) -> torch.Tensor:
        """The summed negative log-likelihood of each reply's tokens after its first."""
        source, state = self.encode(sources)
        tokens, real = pad(replies, self.bias.device)
        words, steps = self.embed(tokens[:-1]), []
        for word in words.unbind():
            attended = self.attend(source, state[:, None])[:, 0]
            state = self.advance(word, state, attended)
            steps.append((state, attended))
        states, attendeds = (torch.stack(parts) for parts in zip(*steps, strict=True))
        scored = real[1:].flatten().nonzero()[:, 0]
        readout = self.read_out(words, states, attendeds).flatten(0, 1).index_select(0, scored)
        return functional.cross_entropy(self.logits(readout), tokens[1:].flatten()[scored], reduction="sum")
