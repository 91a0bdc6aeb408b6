"""Utterances as the models see them: texts, speakers and the links between them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.corpus import Corpus
from dialoguegraph.errors import Refused
from dialoguegraph.forest import parent_rows
from dialoguegraph.splits import SPLITS

MOST_REPLIES = 3
CHUNK_ROWS = 1024


@dataclass(frozen=True)
class Dialogues:
    """Trees, parents first. Links are row numbers, and -1 where there is nothing."""

    texts: Sequence[str]
    speakers: np.ndarray
    parents: np.ndarray
    trees: np.ndarray
    """A number for each row's tree, which stays the same when links are cut."""

    @classmethod
    def from_corpus(cls, corpus: Corpus) -> Self:
        table, parents = corpus.utterances, corpus.parents
        return cls(table["text"].to_pylist(), codes(table["speaker"]), parents, np.cumsum(parents < 0))

    @classmethod
    def from_turns(cls, texts: Sequence[str], speakers: Sequence[str] | None = None) -> Self:
        """One dialogue, whose speakers alternate unless they are given."""
        if isinstance(texts, str) or (speakers is not None and len(speakers) != len(texts)):
            raise Refused("Give a dialogue as a list of utterances, and its speakers as a list of the same length.")
        turns = np.arange(len(texts))
        return cls(texts, turns % 2 if speakers is None else np.array(speakers), turns - 1, np.zeros_like(turns))

    @classmethod
    def from_chains(cls, chains: Sequence[Sequence[str]]) -> tuple[Self, np.ndarray]:
        """Several dialogues of alternating speakers, none of them empty, and the last row of each."""
        turns = np.concatenate([np.arange(len(chain)) for chain in chains])
        parents = np.where(turns > 0, np.arange(len(turns)) - 1, -1)
        texts = [text for chain in chains for text in chain]
        return cls(texts, turns % 2, parents, np.cumsum(turns == 0)), np.cumsum([len(chain) for chain in chains]) - 1

    def answered(self, parents: np.ndarray, texts: Sequence[str]) -> tuple[Self, np.ndarray]:
        """These dialogues with further replies, each by a new speaker, and the rows of those replies."""
        speakers = np.append(self.speakers, self.speakers[parents] ^ 1)
        rows = np.arange(len(self.parents), len(speakers))
        trees = np.append(self.trees, self.trees[parents])
        return type(self)([*self.texts, *texts], speakers, np.append(self.parents, parents), trees), rows

    def within(self, kept: np.ndarray) -> Self:
        """These dialogues with every link to or from a row outside the mask cut, so that none is read as context."""
        return replace(self, parents=np.where(kept & kept[self.parents], self.parents, -1))

    def texts_of(self, rows: np.ndarray) -> list[str]:
        return [self.texts[row] for row in rows.tolist()]

    def ancestors(self, rows: np.ndarray, count: int) -> np.ndarray:
        """For each row: itself, its parent, and so on for `count` generations."""
        generations = [rows]
        for _ in range(count):
            generations.append(np.where(generations[-1] >= 0, self.parents[generations[-1]], -1))
        return np.stack(generations, axis=1)

    def turns_to(self, row: int, most: int) -> list[str]:
        """The last turns of the dialogue that ends with a row, oldest first."""
        links = self.ancestors(np.array([row]), most - 1)[0, ::-1]
        return self.texts_of(links[links >= 0])

    def with_ancestors(self, rows: np.ndarray) -> np.ndarray:
        """The rows and all above them, parents first."""
        wanted = np.zeros(len(self.parents), bool)
        while len(rows):
            wanted[rows] = True
            rows = np.unique(self.parents[rows])
            rows = rows[(rows >= 0) & ~wanted[rows]]
        return np.flatnonzero(wanted)

    @cached_property
    def replies(self) -> np.ndarray:
        """The first few replies to each utterance."""
        children = np.flatnonzero(self.parents >= 0)
        children = children[np.argsort(self.parents[children], kind="stable")]
        parents = self.parents[children]
        places = np.arange(len(children)) - np.searchsorted(parents, parents)
        early = places < MOST_REPLIES
        replies = np.full((len(self.parents), MOST_REPLIES), -1)
        replies[parents[early], places[early]] = children[early]
        return replies

    def distinct(self, links: np.ndarray) -> tuple[list[str], np.ndarray]:
        """The different texts that `links` point at, and the links as places in that list, counted from 1.

        A missing link becomes 0, so a table of vectors for the texts starts with a row of zeros.
        """
        rows, inverse = np.unique(links, return_inverse=True)
        places: dict[str, int] = {}
        numbers = [0 if row < 0 else places.setdefault(self.texts[row], len(places) + 1) for row in rows.tolist()]
        return list(places), np.array(numbers, np.int64)[inverse].reshape(links.shape)


def depth_first(corpus: Corpus) -> np.ndarray:
    """All rows in preorder, in which neighbours share most of their context."""
    orders, start = [np.empty(0, np.int64)], 0
    for forest in corpus.forests():
        orders.append(forest.depth_first() + start)
        start += len(forest)
    return np.concatenate(orders)


def in_split(table: pa.Table, split: str) -> np.ndarray:
    return pc.equal(table["split"], split).fill_null(False).to_numpy()


def readable_rows(corpus: Corpus, split: str) -> np.ndarray:
    """What a split's samples may read: training nothing that is held out, and validation nothing of the test split."""
    return np.any([in_split(corpus.utterances, name) for name in SPLITS[: SPLITS.index(split) + 1]], axis=0)


def some_trees(dialogues: Dialogues, rows: np.ndarray, most: int, seed: int) -> np.ndarray:
    """At most so many of the rows, in their order, taken tree by tree at random."""
    turns = np.random.default_rng(seed).permutation(len(dialogues.trees) + 1)[dialogues.trees[rows]]
    return rows[np.sort(np.argsort(turns, kind="stable")[:most])]


def chunks(rows: np.ndarray, size: int = 0) -> list[np.ndarray]:
    size = size or CHUNK_ROWS
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def codes(values: pa.ChunkedArray) -> np.ndarray:
    """A number for each different value."""
    return places(values, pc.unique(values))


def places(values: pa.ChunkedArray, among: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Where each value stands in `among`, and -1 where it does not."""
    return parent_rows(among, values)
