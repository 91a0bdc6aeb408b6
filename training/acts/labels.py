"""People's labels as arrays over a corpus's rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from dialoguegraph.corpus import Corpus
from training.dialogues import places


@dataclass(frozen=True)
class Labels:
    votes: np.ndarray
    """How many raters chose each act, as (row, act)."""
    gold: np.ndarray
    """The consensus, and -1 where there is none."""

    @classmethod
    def from_corpus(cls, corpus: Corpus) -> Self:
        acts = pa.array(corpus.acts, pa.string())
        rows, chosen = places(corpus.labels["task"], corpus.utterances["id"]), places(corpus.labels["label"], acts)
        usable = (rows >= 0) & (chosen >= 0)
        votes = np.zeros((len(corpus), len(acts)), np.float32)
        np.add.at(votes, (rows[usable], chosen[usable]), 1)
        return cls(votes, places(corpus.utterances["act"], acts))

    def shares(self, rows: np.ndarray) -> np.ndarray:
        """The distribution to learn. Where no rater chose the consensus, an admin overruled them all."""
        votes, gold = self.votes[rows], self.gold[rows]
        overruled = votes[np.arange(len(rows)), gold] == 0
        votes[overruled] = np.eye(votes.shape[1])[gold[overruled]]
        return votes / votes.sum(axis=1, keepdims=True)

    def agreement(self, rows: np.ndarray) -> float | None:
        """How often two raters of the same utterance chose the same act."""
        votes = self.votes[rows][self.votes[rows].sum(axis=1) > 1].astype(float)
        raters = votes.sum(axis=1)
        return float(((votes * (votes - 1)).sum(axis=1) / (raters * (raters - 1))).mean()) if len(votes) else None
