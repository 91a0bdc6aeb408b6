"""Putting generators through the same tests."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from dialoguegraph.chat import VARIANTS, Prompt
from dialoguegraph.corpus import Corpus
from dialoguegraph.errors import Refused
from dialoguegraph.recipes import SavedModel, read_model
from dialoguegraph.splits import TEST
from dialoguegraph.words import segmenter
from training.dagm.model import MOST_TURNS, Dagm
from training.engine.run import Run
from training.evaluation.engagement import RepetitionTest, Turn, describe_play, play
from training.evaluation.measures import compare_replies, describe_replies
from training.evaluation.vectors import learn_word_vectors
from training.generator import Generator
from training.replies import openers_of, training_texts, unseen_replies
from training.saving import read_generator

MOST_TEXTS = 40_000
SHOWN_DIALOGUES = 2
WORD_REPETITION = 0.9


@dataclass(frozen=True)
class Entrant:
    """A model, or one of its variants."""

    name: str
    model: Generator
    saved: SavedModel
    usual: Prompt


def enter(folders: Mapping[str, Path]) -> Iterator[Entrant]:
    for name, folder in folders.items():
        model, saved = read_generator(folder), read_model(folder)
        yield Entrant(name, model, saved, Prompt([]))
        for variant, options in VARIANTS[saved.recipe].items():
            if model.acts or getattr(model, "threshold", None) is not None:
                yield Entrant(f"{name}:{variant}", model, saved, Prompt([], **options))


class Comparison:
    def __init__(self, run: Run, corpus: Corpus, entrants: list[Entrant], replies: int, dialogues: int) -> None:
        self.run, self.entrants, self.words = run, entrants, segmenter(corpus.language)
        self.snapshot = corpus.name
        test = unseen_replies(corpus, replies)
        if not len(test):
            raise Refused("The test split has no reply that the train split lacks, so there is nothing to score.")
        self.contexts = [test.dialogues.turns_to(row, MOST_TURNS) for row in test.parents]
        self.context_words = [self.words(" ".join(turns)) for turns in self.contexts]
        self.truths = list(map(self.words, test.dialogues.texts_of(test.rows)))
        self.openers, texts = openers_of(corpus, TEST, dialogues), training_texts(corpus)
        self.vectors = learn_word_vectors(run, list(map(self.words, texts[:: len(texts) // MOST_TEXTS + 1])))
        # One judge for all: each model's own encoder would hold it to a different standard.
        self.judge = next((each.model for each in entrants if isinstance(each.model, Dagm) and each.model.acts), None)

    def repetition_test(self) -> RepetitionTest:
        if judge := self.judge:
            threshold = judge.repetition.item()
            return RepetitionTest(
                "the states of DAGM's encoder", lambda texts: judge.represent(texts).cpu().numpy(), threshold
            )

        def represent(texts: list[str]) -> np.ndarray:
            return np.array([self.vectors.direction(self.words(text)) for text in texts])

        return RepetitionTest("mean word vectors", represent, WORD_REPETITION)

    @torch.no_grad()
    def report(self) -> dict[str, Any]:
        test = self.repetition_test()
        return {
            "snapshot": self.snapshot,
            "trained_on_other_data": list(
                {each.name.partition(":")[0]: None for each in self.entrants if each.saved.snapshot != self.snapshot}
            ),
            "test_replies": len(self.truths),
            "played_dialogues": len(self.openers),
            "segmenter": self.words.method,
            "repetition_test": f"a cosine above {test.threshold:.2f} between {test.method}",
            "human": describe_replies(self.truths, self.context_words),
            "models": [self.examine(entrant, test) for entrant in self.entrants],
        }

    def examine(self, entrant: Entrant, test: RepetitionTest) -> dict[str, Any]:
        model, is_plain = entrant.model, entrant.usual == Prompt([])
        self.run.announce(f"{entrant.name}: answering {len(self.contexts):,} test contexts")
        answers = model.answer([replace(entrant.usual, turns=turns, every_act=is_plain) for turns in self.contexts])
        replies = [self.words(answer.text) for answer in answers]
        per_act = [
            {"act": act} | describe_replies([self.words(each.act_replies[act]) for each in answers], self.context_words)
            for act in answers[0].act_replies
        ]
        self.run.announce(f"{entrant.name}: talking to itself")
        dialogues = play(model, entrant.usual, self.openers, test)
        if not model.acts:
            self.tag(dialogues)
        return {
            "model": entrant.name,
            "recipe": entrant.saved.recipe,
            **compare_replies(replies, self.truths, self.vectors),
            **describe_replies(replies, self.context_words),
            **describe_play(dialogues, model.acts or (self.judge.acts if self.judge else ())),
            "per_act": per_act,
            "metrics": entrant.saved.metrics if is_plain else {},
            "dialogues": dialogues[:SHOWN_DIALOGUES],
        }

    def tag(self, dialogues: list[list[Turn]]) -> None:
        for turns in dialogues if self.judge else ():
            assert self.judge
            acts = self.judge.classifiers[0].tag([turn["text"] for turn in turns], past_only=True)
            for turn, act in zip(turns[1:], acts[1:], strict=True):
                turn["act"] = act
