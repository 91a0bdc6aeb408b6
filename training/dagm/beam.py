"""Beam search for many sources at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch

from training.dagm.seq2seq import NO_ACT, Seq2Seq, Source

Silence = Callable[[torch.Tensor, bool], torch.Tensor]


@dataclass(frozen=True)
class Hypothesis:
    tokens: list[int]
    score: float
    """The mean log-probability of its tokens and its end."""


class Decoder:
    """The state of every beam of the sources that are not finished.

    With guidance, each beam is decoded a second time with neither act nor context, and the logits move away from that
    reading. This favours words that are said because of the act and the context over those that fit anywhere.
    """

    def __init__(self, network: Seq2Seq, sources: Sequence[Sequence[int]], guidance: float) -> None:
        self.network, self.guidance = network, guidance
        self.source, self.state = network.encode(sources)
        self.blank, first = network.encode([network.source_of(NO_ACT)])
        self.blank_state = first.expand_as(self.state)

    def logits(self, tokens: torch.Tensor) -> torch.Tensor:
        network, words = self.network, self.network.embed(tokens)
        self.state, attended = network.step(self.source, self.state, words)
        readout = network.read_out(words, self.state, attended)
        if self.guidance:
            words = words.flatten(0, 1)[None]
            state, attended = network.step(self.blank, self.blank_state.flatten(0, 1)[None], words)
            self.blank_state = state.view_as(self.state)
            # Logits are linear in the readout, so one product with the vocabulary serves both readings.
            readout = readout + self.guidance * (readout - network.read_out(words, state, attended).view_as(readout))
        return network.logits(readout)

    def keep(self, sources: torch.Tensor, beams: torch.Tensor) -> None:
        if len(sources) < len(self.state):
            self.source = Source(*(part[sources] for part in self.source))
        self.state = self.state[sources[:, None], beams]
        if self.guidance:
            self.blank_state = self.blank_state[sources[:, None], beams]


def beam_search(
    decoder: Decoder, width: int, limits: Sequence[int], end: int, silence: Silence
) -> list[list[Hypothesis]]:
    """Each source's hypotheses, best first. One that ends leaves the beam, which is narrower from then on."""
    device, found = decoder.state.device, list[list[Hypothesis]]([] for _ in limits)
    sources, most = torch.arange(len(limits), device=device), torch.tensor(limits, device=device)
    history = torch.full((len(limits), 1, 1), end, device=device)
    totals, room = torch.zeros(len(limits), 1, device=device), torch.full_like(sources, width)
    for step in range(max(limits) + 1):
        scores = decoder.logits(history[..., -1]).log_softmax(dim=2)
        ending = scores[..., end].clone()
        forbid_repeats(silence(scores, step == 0), history)
        if (due := most[sources] == step).any():
            scores[due] = -torch.inf
            scores[due, :, end] = ending[due]
        # Each beam's own best come first, so that the sums are taken over few numbers.
        scores, tokens = scores.topk(min(width, scores.shape[2]), dim=2, sorted=False)
        totals, places = (totals[..., None] + scores).flatten(1).topk(min(width, scores[0].numel()), dim=1)
        beams, tokens = places // scores.shape[2], tokens.flatten(1).gather(1, places)
        history = torch.cat([history.take_along_dim(beams[..., None], dim=1), tokens[..., None]], dim=2)
        taken = totals.isfinite() & (torch.arange(totals.shape[1], device=device) < room[:, None])
        ended = taken & (tokens == end)
        finished = sources[ended.nonzero()[:, 0]].tolist(), history[ended].tolist(), totals[ended].tolist()
        for source, sequence, total in zip(*finished, strict=True):
            found[source].append(Hypothesis(sequence[1:-1], total / (step + 1)))
        going = (taken & ~ended).any(dim=1).nonzero()[:, 0]
        if not len(going):
            break
        decoder.keep(going, beams[going])
        totals, room = totals.masked_fill(ended | ~taken, -torch.inf)[going], (room - ended.sum(dim=1))[going]
        sources, history = sources[going], history[going]
    return [sorted(hypotheses, key=lambda hypothesis: -hypothesis.score) for hypotheses in found]


def forbid_repeats(scores: torch.Tensor, history: torch.Tensor) -> None:
    """Rule out, in place, each token that would repeat three tokens in a row."""
    if history.shape[2] > 2:
        again = (history[..., :-2] == history[..., -2:-1]) & (history[..., 1:-1] == history[..., -1:])
        scores.scatter_add_(2, history[..., 2:], torch.where(again, -torch.inf, 0.0))
