"""Beam search for many sources at once."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch

from training.dagm.seq2seq import NO_ACT, Seq2Seq, Source

Silence = Callable[[torch.Tensor, bool], torch.Tensor]
OPENING_TOKENS = 12
STRETCH, FEW_ROWS = 50, 32


@dataclass(frozen=True)
class Hypothesis:
    tokens: list[int]
    score: float
    """The mean log-probability of its tokens and its end."""


@dataclass
class Reading:
    """One way to read the sources, with the decoder's state in each live beam and its weight in the logits."""

    weight: float
    source: Source
    state: torch.Tensor
    tokens: float = math.inf
    """For how many more tokens it has a say."""


class Decoder:
    """The beams of the sources that are not finished.

    Each beam may be decoded again under other readings, from which the logits then move away. `guidance` is against
    having neither act nor context, and `contrast` against the other `acts`. This favours the words that are said
    because of the act and the context over those that fit anywhere. The opening settles the act, so contrast ends
    there: further on, it makes a reply say its act again and again.
    """

    def __init__(
        self,
        network: Seq2Seq,
        sources: Sequence[Sequence[int]],
        guidance: float = 0,
        contrast: float = 0,
        acts: Sequence[int] = (),
    ) -> None:
        self.network, self.readings = network, [Reading(1, *network.encode(sources))]
        if guidance:
            self.readings.append(Reading(-guidance, *network.encode([network.source_of(NO_ACT)] * len(sources))))
        if contrast and len(acts) > 1:
            self.readings.append(Reading(-contrast, *network.encode(sources, acts), OPENING_TOKENS))
        # Only live beams have a row. Attention needs them as (source, beam): `grid` gives each such cell a row, any
        # row for a dead one, and `cells` gives each row its cell.
        self.cells = torch.arange(len(sources), device=network.bias.device)
        self.grid = self.cells[:, None]

    def logits(self, tokens: torch.Tensor) -> torch.Tensor:
        """The logits after one more token in each live beam."""
        network, words, readouts = self.network, self.network.embed(tokens), []
        self.readings[0].weight = 1 - sum(other.weight for other in self.readings[1:])
        for reading in self.readings:
            reading.tokens -= 1
            attended = network.attend(reading.source, reading.state[self.grid]).flatten(0, 1)[self.cells]
            reading.state = network.advance(words, reading.state, attended)
            readouts.append(reading.weight * network.read_out(words, reading.state, attended).float())
        # Logits are linear in the readout, so one product with the vocabulary serves all readings.
        return network.logits(torch.stack(readouts).sum(dim=0))

    def keep(self, sources: torch.Tensor, live: torch.Tensor, parents: torch.Tensor) -> None:
        """Go on with some sources, whose beams in the mask `live` continue the earlier beams `parents`."""
        self.readings = [reading for reading in self.readings if reading.tokens]
        for reading in self.readings:
            if len(sources) < len(self.grid):
                reading.source = Source(*(part[sources] for part in reading.source))
            reading.state = reading.state[parents]
        self.cells = live.flatten().nonzero()[:, 0]
        self.grid = (live.flatten().cumsum(dim=0) - 1).clamp(min=0).view_as(live)


def beam_search(
    decoder: Decoder, width: int, limits: Sequence[int], end: int, silence: Silence
) -> list[list[Hypothesis]]:
    """Each source's hypotheses, best first. One that ends leaves the beam, which is narrower from then on."""
    device, found = decoder.grid.device, list[list[Hypothesis]]([] for _ in limits)
    sources, most = torch.arange(len(limits), device=device), torch.tensor(limits, device=device)
    history = torch.full((len(limits), 1), end, device=device)
    totals, room = torch.zeros(len(limits), 1, device=device), torch.full_like(sources, width)
    for step in range(max(limits) + 1):
        scores = decoder.logits(history[:, -1]).log_softmax(dim=1)
        ending = scores[:, end].clone()
        forbid_repeats(silence(scores, step == 0), history)
        if step >= min(limits):
            due = most[sources[decoder.cells // totals.shape[1]]] == step
            scores[due] = -torch.inf
            scores[due, end] = ending[due]
        # Each beam's own best come first, so that the sums are taken over few numbers.
        scores, tokens = best_of(scores, width)
        sums = (totals[..., None] + scores[decoder.grid]).flatten(1)
        totals, places = sums.topk(min(width, sums.shape[1]), dim=1)
        parents = decoder.grid.gather(1, places // scores.shape[1])
        tokens = tokens[parents, places % scores.shape[1]]
        taken = totals.isfinite() & (torch.arange(totals.shape[1], device=device) < room[:, None])
        ended, live = taken & (tokens == end), taken & (tokens != end)
        finished = sources[ended.nonzero()[:, 0]].tolist(), history[parents[ended]].tolist(), totals[ended].tolist()
        for source, sequence, total in zip(*finished, strict=True):
            found[source].append(Hypothesis(sequence[1:], total / (step + 1)))
        going = live.any(dim=1).nonzero()[:, 0]
        if not len(going):
            break
        parents = parents[live]
        decoder.keep(going, live[going], parents)
        history = torch.cat([history[parents], tokens[live][:, None]], dim=1)
        totals, room = totals.masked_fill(~live, -torch.inf)[going], (room - ended.sum(dim=1))[going]
        sources = sources[going]
    return [sorted(hypotheses, key=lambda hypothesis: -hypothesis.score) for hypotheses in found]


def best_of(scores: torch.Tensor, count: int) -> tuple[torch.Tensor, torch.Tensor]:
    """As `topk` along each row, which is slow on a CPU. The best lie in the stretches with the highest maxima."""
    if len(scores) < FEW_ROWS or scores.shape[1] % STRETCH or scores.shape[1] <= count * STRETCH:
        return scores.topk(min(count, scores.shape[1]), dim=1)
    stretches = scores.unflatten(1, (-1, STRETCH))
    highest = stretches.amax(dim=2).topk(count, dim=1, sorted=False).indices
    best, places = stretches.gather(1, highest[..., None].expand(-1, -1, STRETCH)).flatten(1).topk(count, dim=1)
    return best, highest.gather(1, places // STRETCH) * STRETCH + places % STRETCH


def forbid_repeats(scores: torch.Tensor, history: torch.Tensor) -> None:
    """Rule out, in place, each token that would repeat three tokens in a row."""
    if history.shape[1] > 2:
        again = (history[:, :-2] == history[:, -2:-1]) & (history[:, 1:-1] == history[:, -1:])
        scores.scatter_add_(1, history[:, 2:], torch.where(again, -torch.inf, 0.0))
