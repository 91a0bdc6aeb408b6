"""A generator talking to itself until it repeats itself (section 4.3 of the DAGM paper)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np

from dialoguegraph.chat import Prompt
from training.dagm.model import MOST_TURNS
from training.dagm.selfplay import repeats
from training.generator import Generator

Turn = dict[str, Any]
SWITCH_NAMES, QUESTION_NAMES = ("cs.", "switch"), (".q", "question")


@dataclass(frozen=True)
class RepetitionTest:
    method: str
    represent: Callable[[list[str]], np.ndarray]
    threshold: float


def play(model: Generator, usual: Prompt, openers: Sequence[str], test: RepetitionTest) -> list[list[Turn]]:
    dialogues: list[list[Turn]] = [[{"text": text, "act": None, "switched": False}] for text in openers]
    vectors, going = [[vector] for vector in test.represent(list(openers))], list(range(len(openers)))
    while going:
        prompts = [replace(usual, turns=[turn["text"] for turn in dialogues[number]], seed=number) for number in going]
        replies = model.answer(prompts)
        for number, reply, vector in zip(going, replies, test.represent([each.text for each in replies]), strict=True):
            dialogues[number].append({"text": reply.text, "act": reply.act, "switched": reply.switched})
            vectors[number].append(vector)
        going = [n for n in going if len(dialogues[n]) < MOST_TURNS and not repeats(vectors[n], test.threshold)]
    return dialogues


def describe_play(dialogues: list[list[Turn]], scheme: Sequence[str]) -> dict[str, float | None]:
    """The mean length, and the shares of dialogues with a switch and with a question, if the scheme has such acts."""

    def share(acts: set[str]) -> float | None:
        return fmean(any(turn["act"] in acts for turn in turns) for turns in dialogues) if acts else None

    return {
        "turns": fmean(map(len, dialogues)),
        "with_switch": share({act for act in scheme if act.lower().startswith(SWITCH_NAMES)}),
        "with_question": share({act for act in scheme if act.lower().endswith(QUESTION_NAMES)}),
    }
