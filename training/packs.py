"""Replies with their contexts, merged into trees so that a shared utterance appears once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from training.dialogues import Dialogues

OVERLAP = 2


@dataclass(frozen=True)
class Pack:
    """Trees in preorder. A node is known by its place here."""

    rows: np.ndarray
    parents: np.ndarray
    depths: np.ndarray
    replies: np.ndarray
    """The nodes to predict. The others are only context."""

    @classmethod
    def of(cls, dialogues: Dialogues, groups: Iterable[Sequence[int] | np.ndarray], reach: np.ndarray) -> Self:
        """A tree for each group of replies, which come depth first and share one root.

        `reach` says by row how many utterances the replies to that row read, the row itself included.
        """
        nodes: list[tuple[int, int, int]] = []
        replies = []
        for group in groups:
            known: dict[int, int] = {}
            for reply in group:
                row, depth, missing = int(reply), int(reach[dialogues.parents[reply]]), []
                while depth >= 0 and row not in known:
                    missing.append(row)
                    row, depth = int(dialogues.parents[row]), depth - 1
                parent = known[row] if depth >= 0 else -1
                for row in reversed(missing):
                    depth += 1
                    nodes.append((row, parent, depth))
                    parent = known[row] = len(nodes) - 1
                replies.append(parent)
        rows, parents, depths = np.array(nodes).T
        return cls(rows, parents, depths, np.array(replies))

    def subtree_ends(self) -> np.ndarray:
        """For each node, the place after its last descendant."""
        ends, parents = list(range(1, len(self.rows) + 1)), self.parents.tolist()
        for node in reversed(range(len(ends))):
            if parents[node] >= 0:
                ends[parents[node]] = max(ends[parents[node]], ends[node])
        return np.array(ends)

    def sum_above(self, values: np.ndarray) -> np.ndarray:
        """For each node, the sum of `values` over its ancestors."""
        steps = np.append(0, values)
        np.subtract.at(steps, self.subtree_ends(), values)
        return np.cumsum(steps)[:-1]


@dataclass(frozen=True)
class Window:
    """The most that a model reads of a dialogue. Whole utterances are dropped, oldest first."""

    turns: int
    tokens: int = 10**9

    def slide(self, dialogues: Dialogues, lengths: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The reach of each of `rows` when it reads all that fits, as in a chat. Other rows get 1."""
        links = dialogues.ancestors(rows, self.turns - 1)
        reach = np.ones(len(dialogues.parents), np.int64)
        reach[rows] = ((links >= 0) & (lengths[links].cumsum(axis=1) <= self.tokens)).sum(axis=1).clip(min=1)
        return reach

    def tile(self, dialogues: Dialogues, lengths: np.ndarray, restarts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Cover the trees with windows. Returns each row's reach, and the row at which its window began.

        A sliding window would give every reply a root of its own, and nothing could be shared. So a window grows
        until it is full, and the next one begins with its last few utterances. A row in the mask `restarts` begins one
        with no past at all, as an input does after a topic switch.
        """
        rows = np.arange(len(dialogues.parents))
        overlap = Window(min(OVERLAP, self.turns), self.tokens // 2).slide(dialogues, lengths, rows)
        reach, beginnings = np.where(restarts, 1, overlap).tolist(), rows.tolist()
        sizes = lengths.tolist()
        used = [
            size + (sizes[parent] if count > 1 else 0)
            for size, parent, count in zip(sizes, dialogues.parents.tolist(), reach, strict=False)
        ]
        for row, parent in enumerate(np.where(restarts, -1, dialogues.parents).tolist()):
            if parent >= 0 and reach[parent] < self.turns and used[parent] + sizes[row] <= self.tokens:
                reach[row], used[row] = reach[parent] + 1, used[parent] + sizes[row]
                beginnings[row] = beginnings[parent]
        return np.array(reach), np.array(beginnings)


def group_replies(replies: np.ndarray, windows: np.ndarray, lengths: np.ndarray, most: int) -> list[np.ndarray]:
    """Cut depth-first replies into groups that share a window, of about `most` tokens at most."""
    if not len(replies):
        return []
    order = np.argsort(windows, kind="stable")
    replies, fresh = replies[order], np.diff(windows[order], prepend=-1) != 0
    starts = np.cumsum(lengths[replies]) - lengths[replies]
    parts = (starts - np.maximum.accumulate(starts * fresh)) // most
    return np.split(replies, np.flatnonzero(fresh[1:] | (np.diff(parts) != 0)) + 1)
