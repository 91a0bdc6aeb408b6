"""The scale on which every question is answered, and one answer on it."""

from typing import NamedTuple

SCORES = (0, 1, 2)


class Score(NamedTuple):
    item: str
    model: str
    question: str
    # The utterance or dialogue that was judged. Models that said the same thing share it.
    unit: str
    worker: str
    score: int
