"""The replies that generators learn from and are scored on."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dialoguegraph.corpus import Corpus
from dialoguegraph.errors import Refused
from dialoguegraph.recipes import Settings
from dialoguegraph.splits import TEST, TRAIN, VALIDATION
from training.dialogues import Dialogues, codes, depth_first, in_split, readable_rows, some_trees

MOST_VALIDATION = 5_000
FEW_REPLIES = 20_000
FEW_STEPS = 200
NONE_UNSEEN = "The test split has no reply that the train split lacks."
TOO_FEW_TO_RANK = "The test split has too few replies to rank one among ten."


@dataclass(frozen=True)
class Replies:
    """Rows that have a parent, and the dialogues that may be read around them."""

    dialogues: Dialogues
    rows: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def parents(self) -> np.ndarray:
        return self.dialogues.parents[self.rows]

    def some_trees(self, most: int, seed: int) -> Self:
        return replace(self, rows=some_trees(self.dialogues, self.rows, most, seed))

    def sample(self, most: int) -> Self:
        """The same random ones for every model."""
        return replace(self, rows=np.random.default_rng(0).permutation(self.rows)[:most])


def split_replies(corpus: Corpus, *splits: str) -> list[Replies]:
    """Each split's replies, depth first."""
    dialogues, order, found = Dialogues.from_corpus(corpus), depth_first(corpus), []
    for split in splits:
        readable = dialogues.within(readable_rows(corpus, split))
        found.append(Replies(readable, order[(in_split(corpus.utterances, split) & (readable.parents >= 0))[order]]))
    return found


def learning_splits(corpus: Corpus, settings: Settings, most: int) -> list[Replies]:
    """Train and validation. Under a time budget they are cut to size, as the work around the steps must fit too."""
    splits = split_replies(corpus, TRAIN, VALIDATION)
    if not len(splits[0]):
        raise Refused("The train split has no replies. Collect or import some dialogues, then train again.")
    if not settings.minutes:
        return splits
    return [split.some_trees(size, settings.seed) for split, size in zip(splits, (most, MOST_VALIDATION), strict=True)]


def training_texts(corpus: Corpus) -> list[str]:
    return corpus.utterances["text"].filter(in_split(corpus.utterances, TRAIN)).to_pylist()


def unseen_replies(corpus: Corpus, most: int) -> Replies:
    """Held-out replies to score on. One that follows the same words in the train split could be recited."""
    train, held_out = split_replies(corpus, TRAIN, TEST)
    texts = codes(corpus.utterances["text"]).astype(np.int64)
    seen, pairs = (texts[replies.parents] * len(texts) + texts[replies.rows] for replies in (train, held_out))
    return Replies(held_out.dialogues, held_out.rows[~np.isin(pairs, seen)]).sample(most)


def caution_about(corpus: Corpus, steps: int) -> dict[str, str]:
    """What to expect of a generator that had little to learn from, as a model's details give it."""
    replies = int((in_split(corpus.utterances, TRAIN) & (corpus.parents >= 0)).sum())
    cautions = []
    if 0 < steps < FEW_STEPS:
        cautions.append(f"It took only {steps} steps in each stage, so expect garbled replies.")
    if replies < FEW_REPLIES:
        cautions.append(
            f"It learnt from only {replies:,} replies, so expect it to recite or garble them. "
            f"Sensible chat takes {FEW_REPLIES:,} or more, and several times that from scratch."
        )
    return {"caution": " ".join(cautions)} if cautions else {}


def openers_of(corpus: Corpus, split: str, count: int) -> list[str]:
    """So many utterances with which a split's dialogues or subtrees begin, used again if there are too few."""
    inside = in_split(corpus.utterances, split)
    firsts = np.flatnonzero(inside & ~np.append(inside, False)[corpus.parents])
    return corpus.utterances["text"].take(np.resize(np.random.default_rng(0).permutation(firsts), count)).to_pylist()
