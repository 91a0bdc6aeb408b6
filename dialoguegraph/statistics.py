"""The size, shape and vocabulary of a corpus, in one pass and little memory."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.source import Source
from dialoguegraph.splits import SPLITS
from dialoguegraph.words import distinct, segmenter

SAMPLE = 10_000


@dataclass
class Distribution:
    """`counts` says how often each value occurs, lowest value first."""

    counts: dict[int, int]
    mean: float | None
    median: float | None
    max: int | None

    @classmethod
    def of(cls, tally: Counter[int]) -> "Distribution":
        if not tally:
            return cls({}, None, None, None)
        counts = dict(sorted(tally.items()))
        values, running = np.array(list(counts)), np.cumsum(list(counts.values()))
        middle = values[np.searchsorted(running, [(running[-1] + 1) // 2, running[-1] // 2 + 1])]
        mean = np.average(values, weights=list(counts.values()))
        return cls(counts, float(mean), float(middle.mean()), int(values[-1]))


@dataclass
class Vocabulary:
    """Measured on `utterances` drawn at random, always the same ones, or on all if there are no more than SAMPLE."""

    segmenter: str
    utterances: int
    words: Distribution
    different_words: int
    distinct_1: float | None
    distinct_2: float | None


@dataclass
class Statistics:
    utterances: int
    trees: int
    pairs: int
    dialogues: int
    topics: int
    splits: dict[str, int]
    # Of each utterance; a root's depth is 0.
    depth: Distribution
    characters: Distribution
    # Of each utterance that has any.
    replies: Distribution
    # Of each complete dialogue, in utterances.
    dialogue_length: Distribution
    vocabulary: Vocabulary


def describe(source: Source) -> Statistics:
    depth, characters, replies, lengths = (Counter[int]() for _ in range(4))
    splits, topics, sample = Counter[str](), set(), _Sample()
    for forest in source.forests():
        rows = forest.utterances
        depth.update(_tally(forest.depths))
        characters.update(_tally(pc.utf8_length(rows["text"])))
        replies.update(_tally(np.unique(forest.parents[forest.parents >= 0], return_counts=True)[1]))
        lengths.update(_tally(forest.depths[forest.ends] + 1))
        splits.update(_tally(rows["split"]))
        topics.update(pc.unique(rows["topic"]).drop_null().to_pylist())
        sample.offer(rows["text"])
    return Statistics(
        utterances=depth.total(),
        trees=depth[0],
        pairs=depth.total() - depth[0],
        dialogues=lengths.total(),
        topics=len(topics),
        splits={split: splits[split] for split in SPLITS},
        depth=Distribution.of(depth),
        characters=Distribution.of(characters),
        replies=Distribution.of(replies),
        dialogue_length=Distribution.of(lengths),
        vocabulary=_measure_words(sample.texts.to_pylist(), source.language),
    )


class _Sample:
    """Each text draws a lot, and those with the lowest lots stay."""

    def __init__(self) -> None:
        self.random = np.random.default_rng(0)
        self.lots, self.texts = np.empty(0), pa.array([], pa.large_string())

    def offer(self, texts: pa.Array) -> None:
        lots = np.concatenate([self.lots, self.random.random(len(texts))])
        kept = np.argpartition(lots, min(SAMPLE, len(lots)) - 1)[:SAMPLE]
        self.lots, self.texts = lots[kept], pa.concat_arrays([self.texts, texts.cast(self.texts.type)]).take(kept)


def _tally(values: pa.Array | np.ndarray) -> dict:
    counted = pc.value_counts(values)
    return dict(zip(counted.field("values").to_pylist(), counted.field("counts").to_pylist(), strict=True))


def _measure_words(texts: list[str], language: str) -> Vocabulary:
    segment = segmenter(language)
    sentences = [segment(text) for text in texts]
    return Vocabulary(
        segmenter=segment.method,
        utterances=len(texts),
        words=Distribution.of(Counter(map(len, sentences))),
        different_words=len({word for words in sentences for word in words}),
        distinct_1=distinct(sentences, 1),
        distinct_2=distinct(sentences, 2),
    )
