"""The two ways to lay a pack out for the one model.

In `tree`, an utterance's states do not depend on what follows it, so it is computed once for all its descendants:
attention is causal, positions count from the root, and turns and roles are absolute. The latent and the reply go in a
second pass that reads the first one's keys, and that no descendant sees.

In `paper`, as in PLATO-2, each reply has its own copy of the context, which attends to itself and to the latent.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from training.packs import Pack

BLANK = -1
"""The token of a latent's slot, and of a word that is masked out."""
TOKEN, ROLE, TURN, POSITION = range(4)


@dataclass(frozen=True)
class Strip:
    """The tokens of one pass."""

    inputs: np.ndarray
    """TOKEN, ROLE, TURN and POSITION, for each token."""
    first: np.ndarray
    last: np.ndarray
    """The stretch of tokens that sees each key. In a second pass, the first pass's keys come first."""
    slots: np.ndarray
    """For each reply, the token that takes its latent or sums it up."""
    starts: np.ndarray
    ends: np.ndarray
    """Where each reply lies, from its marker on."""

    @property
    def remembers(self) -> bool:
        return len(self.first) > self.inputs.shape[1]

    @cached_property
    def scored(self) -> np.ndarray:
        return spans(self.starts, self.ends)

    @property
    def targets(self) -> np.ndarray:
        """What each scored token predicts. The next reply's marker is this one's end token."""
        return np.roll(self.inputs[TOKEN, self.scored], -1)

    @property
    def owners(self) -> np.ndarray:
        """The reply that each scored token belongs to."""
        return np.repeat(np.arange(len(self.starts)), self.ends - self.starts)


def spans(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The numbers from each start up to its end, one run after another."""
    sizes = ends - starts
    return np.arange(sizes.sum()) + np.repeat(starts - bounds_of(sizes)[:-1], sizes)


def bounds_of(sizes: np.ndarray) -> np.ndarray:
    return np.append(0, np.cumsum(sizes))


class Layout:
    def __init__(self, pack: Pack, utterances: Sequence[Sequence[int]], speakers: np.ndarray) -> None:
        self.pack, self.speakers = pack, speakers
        self.tokens = np.fromiter(chain.from_iterable(utterances), np.int64)
        self.sizes = np.array([len(utterance) for utterance in utterances])
        self.bounds = bounds_of(self.sizes)

    def plain(self) -> Strip:
        """Stage 1: each reply after its context, with no latent."""
        raise NotImplementedError

    def recognition(self) -> Strip:
        """The slots see both context and reply."""
        raise NotImplementedError

    def generation(self) -> Strip:
        """The slots take the latents, and see no reply."""
        raise NotImplementedError


class TreeLayout(Layout):
    @cached_property
    def stream(self) -> Strip:
        pack, sizes, bounds = self.pack, self.sizes, self.bounds
        roots = np.maximum.accumulate(np.where(pack.parents < 0, np.arange(len(sizes)), 0))
        by_node = [self.speakers != self.speakers[roots], pack.depths, pack.sum_above(sizes) - bounds[:-1]]
        roles, turns, shifts = np.repeat(by_node, sizes, axis=1)
        places, ends = np.arange(bounds[-1]), bounds[pack.replies + 1]
        inputs = np.stack([self.tokens, roles, turns, places + shifts])
        return Strip(
            inputs, places, np.repeat(bounds[pack.subtree_ends()], sizes), ends - 1, bounds[pack.replies], ends
        )

    def plain(self) -> Strip:
        return self.stream

    def recognition(self) -> Strip:
        return self.stream

    def generation(self) -> Strip:
        stream, replies = self.stream, self.pack.replies
        sizes = self.sizes[replies] + 1
        bounds = bounds_of(sizes)
        slots = bounds[:-1]
        # A slot has the role, turn and position of its reply's marker.
        copied = spans(stream.starts - 1, stream.ends)
        copied[slots] += 1
        inputs = stream.inputs[:, copied]
        inputs[TOKEN, slots] = BLANK
        below = np.searchsorted(replies, [np.arange(len(self.sizes)) + 1, self.pack.subtree_ends()])
        first, last = np.repeat(bounds[below], self.sizes, axis=1)
        first, last = np.append(first, np.arange(bounds[-1])), np.append(last, np.repeat(bounds[1:], sizes))
        return Strip(inputs, first, last, slots, slots + 1, bounds[1:])


class PaperLayout(Layout):
    def plain(self) -> Strip:
        return self.samples(slot=False, masked=True)

    def recognition(self) -> Strip:
        return self.samples(slot=True, masked=False)

    def generation(self) -> Strip:
        return self.samples(slot=True, masked=True)

    def samples(self, slot: bool, masked: bool) -> Strip:
        """Turns count back from the reply, whose role is 0, and positions start anew in each utterance."""
        pack, parts = self.pack, []
        for reply in pack.replies.tolist():
            path = [reply]
            while pack.parents[path[-1]] >= 0:
                path.append(pack.parents[path[-1]])
            nodes = np.array(path[::-1])
            by_node = [self.speakers[nodes] != self.speakers[reply], np.arange(len(nodes))[::-1], self.bounds[nodes]]
            roles, turns, offsets = np.repeat(by_node, self.sizes[nodes], axis=1)
            places = spans(self.bounds[nodes], self.bounds[nodes + 1])
            inputs = np.stack([self.tokens[places], roles, turns, places - offsets])
            parts.append(np.column_stack([[BLANK, 0, 0, 0], inputs]) if slot else inputs)
        sizes = np.array([part.shape[1] for part in parts])
        bounds = bounds_of(sizes)
        first, starts, ends = np.repeat(bounds[:-1], sizes), bounds[1:] - self.sizes[pack.replies], bounds[1:]
        if masked:
            first[spans(starts, ends)] = spans(starts, ends)
        return Strip(np.hstack(parts), first, np.repeat(ends, sizes), bounds[:-1], starts, ends)


LAYOUTS: dict[str, type[Layout]] = {"tree": TreeLayout, "paper": PaperLayout}
