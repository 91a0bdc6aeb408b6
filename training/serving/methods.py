"""What can be asked of a model. Each method gives one result for each item."""

from collections.abc import Callable
from typing import Any

from dialoguegraph.chat import Prompt


def answer(generator: Any, prompts: list[dict[str, Any]]) -> list[Any]:
    return generator.answer([Prompt(**prompt) for prompt in prompts])


def acts(classifier: Any, dialogues: list[list[str]]) -> list[Any]:
    """For each utterance of a dialogue, the probability of each act."""
    tables = [classifier.probabilities(turns).tolist() for turns in dialogues]
    return [[dict(zip(classifier.acts, row, strict=True)) for row in table] for table in tables]


def topic(discriminator: Any, dialogues: list[list[str]]) -> list[Any]:
    """The score of each utterance after a dialogue's first, and the threshold that was saved with the model."""
    return [
        {
            "scores": [discriminator.score(turns[:turn], turns[turn]) for turn in range(1, len(turns))],
            "threshold": discriminator.threshold,
        }
        for turns in dialogues
    ]


METHODS: dict[str, Callable[[Any, list[Any]], list[Any]]] = {"answer": answer, "acts": acts, "topic": topic}
