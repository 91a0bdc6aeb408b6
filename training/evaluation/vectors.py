"""Word vectors, and the embedding metrics of Liu et al. (2016), "How NOT To Evaluate Your Dialogue System"."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from training.engine.run import Run
from training.text.word_vectors import learn_vectors

MOST_WORDS = 12_000
Words = Sequence[str]


@dataclass(frozen=True)
class WordVectors:
    numbers: dict[str, int]
    table: np.ndarray

    def of(self, words: Words) -> np.ndarray:
        """A row for each known word."""
        return self.table[[self.numbers[word] for word in words if word in self.numbers]]

    def direction(self, words: Words) -> np.ndarray:
        return unit(self.of(words).sum(axis=0))

    def compare(self, reply: Words, truth: Words) -> dict[str, float]:
        """A text with no known word scores 0."""
        ours, theirs = self.of(reply), self.of(truth)
        if not len(ours) or not len(theirs):
            return dict.fromkeys(["average", "extrema", "greedy"], 0.0)
        cosines = unit(ours) @ unit(theirs).T
        return {
            "average": float(self.direction(reply) @ self.direction(truth)),
            "extrema": float(unit(extremes(ours)) @ unit(extremes(theirs))),
            "greedy": float(cosines.max(axis=0).mean() + cosines.max(axis=1).mean()) / 2,
        }


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9)


def extremes(vectors: np.ndarray) -> np.ndarray:
    return np.take_along_axis(vectors, np.abs(vectors).argmax(axis=0)[None], axis=0)[0]


def learn_word_vectors(run: Run, sentences: Sequence[Words]) -> WordVectors:
    common = Counter(word for words in sentences for word in words).most_common(MOST_WORDS)
    numbers = {word: number for number, (word, _) in enumerate(common)}
    known = [sequence for words in sentences if (sequence := [numbers[word] for word in words if word in numbers])]
    table = learn_vectors(run, known, len(numbers)).cpu().numpy() if known else np.empty((0, run.settings.width))
    return WordVectors(numbers, table)
