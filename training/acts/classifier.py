"""What the two kinds of act classifier share."""

from collections.abc import Sequence

import numpy as np
import torch

from dialoguegraph.recipes import ActSettings
from training.dialogues import Dialogues, chunks
from training.model import Model

PAST, BOTH = 0, 1
"""The two views of an utterance: from its past alone, and with its replies as well."""


class ActClassifier(Model):
    settings: ActSettings

    def predict(self, dialogues: Dialogues, rows: np.ndarray, known: np.ndarray) -> np.ndarray:
        """Probabilities as (row, view, act). `rows` come parents first, and `known` has earlier rows' acts, or -1."""
        raise NotImplementedError

    def decode(self, dialogues: Dialogues, rows: np.ndarray) -> np.ndarray:
        """The acts of some rows as (row, view), decided from the root down with no label in sight."""
        acts = np.full((len(dialogues.parents), 2), -1)
        for part in chunks(dialogues.with_ancestors(rows)):
            acts[part] = self.predict(dialogues, part, acts[:, BOTH]).argmax(axis=2)
        return acts[rows]

    def probabilities(
        self, utterances: Sequence[str], speakers: Sequence[str] | None = None, *, past_only: bool = False
    ) -> np.ndarray:
        """For each utterance of one dialogue, the probability of each of `acts`. Speakers alternate by default."""
        dialogues, rows = Dialogues.from_turns(utterances, speakers), np.arange(len(utterances))
        if not len(rows):
            return np.empty((0, len(self.acts)))
        with torch.no_grad():
            return self.predict(dialogues, rows, np.full(len(rows), -1))[:, PAST if past_only else BOTH]

    def tag(
        self, utterances: Sequence[str], speakers: Sequence[str] | None = None, *, past_only: bool = False
    ) -> list[str]:
        """The likeliest act of each utterance of one dialogue."""
        return [self.acts[act] for act in self.probabilities(utterances, speakers, past_only=past_only).argmax(axis=1)]
