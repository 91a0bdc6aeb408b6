"""The DAGM paper's classifier (Xu et al. 2018, sections 2.4 and 7.2)."""

from collections.abc import Sequence

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import nn
from torch.nn import functional
from torch.nn.utils import rnn

from dialoguegraph.recipes import ActSettings
from training.acts.classifier import ActClassifier
from training.dialogues import Dialogues

STATE = ACT_WIDTH = 100
HIDDEN = 200
PASS_ROWS = 256


class GruClassifier(ActClassifier):
    """BiGRUs over an utterance and its parent, and the parent's act, go through a two-layer perceptron."""

    vectors: torch.Tensor

    def __init__(self, settings: ActSettings, tokenizer: Tokenizer, acts: Sequence[str]) -> None:
        super().__init__(settings, tokenizer, acts)
        self.register_buffer("vectors", torch.zeros(tokenizer.get_vocab_size(), settings.width))
        self.own_reader = nn.GRU(settings.width, STATE, bidirectional=True, batch_first=True)
        self.parent_reader = nn.GRU(settings.width, STATE, bidirectional=True, batch_first=True)
        self.previous_act = nn.Embedding(len(acts) + 1, ACT_WIDTH, padding_idx=0)
        self.perceptron = nn.Sequential(
            nn.Dropout(settings.dropout),
            nn.Linear(4 * STATE + ACT_WIDTH, HIDDEN),
            nn.Tanh(),
            nn.Linear(HIDDEN, len(acts)),
        )

    def read(self, reader: nn.GRU, dialogues: Dialogues, rows: np.ndarray) -> torch.Tensor:
        """The last states of both directions, and zeros for a row of -1."""
        texts, places = dialogues.distinct(rows)
        if not texts:
            return self.vectors.new_zeros(len(rows), 2 * STATE)
        sequences = [torch.tensor(tokens, device=self.device) for tokens in self.tokenize(texts)]
        words = rnn.pack_sequence(sequences, enforce_sorted=False)
        with torch.autocast(self.device.type, enabled=False):
            _, states = reader(words._replace(data=self.vectors[words.data]))
        table = functional.pad(torch.cat(states.unbind(), dim=1), (0, 0, 1, 0))
        return functional.embedding(torch.from_numpy(places).to(self.device), table)

    def forward(self, dialogues: Dialogues, rows: np.ndarray, previous: np.ndarray) -> torch.Tensor:
        """Logits as (row, guess, act), for several guesses at each parent's act, where -1 is no act."""
        own = self.read(self.own_reader, dialogues, rows)
        parent = self.read(self.parent_reader, dialogues, dialogues.parents[rows])
        acts = self.previous_act(torch.from_numpy(previous + 1).to(self.device))
        texts = torch.cat([own, parent], dim=1)[:, None].expand(-1, acts.shape[1], -1)
        return self.perceptron(torch.cat([texts, acts], dim=2)).float()

    def predict(self, dialogues: Dialogues, rows: np.ndarray, known: np.ndarray) -> np.ndarray:
        # Scoring every possible previous act in one batch leaves only look-ups to be done in sequence.
        guesses, decided = np.arange(-1, len(self.acts)), {-1: -1}
        chosen = []
        for start in range(0, len(rows), PASS_ROWS):
            part = rows[start : start + PASS_ROWS]
            tables = self(dialogues, part, np.tile(guesses, (len(part), 1))).softmax(dim=2).cpu().numpy()
            for row, parent, table in zip(part.tolist(), dialogues.parents[part].tolist(), tables, strict=True):
                chosen.append(table[decided.get(parent, known[parent]) + 1])
                decided[row] = int(chosen[-1].argmax())
        return np.stack([chosen, chosen], axis=1)
