"""What all models share."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import nn

from dialoguegraph.recipes import Settings
from training.dialogues import Dialogues, chunks
from training.text.tokens import TOKENIZER_FILE, tokenize


class Model(nn.Module):
    def __init__(self, settings: Settings, tokenizer: Tokenizer, acts: Sequence[str] = ()) -> None:
        super().__init__()
        self.settings = settings
        self.tokenizer = tokenizer
        self.acts = list(acts)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def save_parts(self, folder: Path) -> None:
        """Write what it takes, besides the settings, to make this model's modules again."""
        self.tokenizer.save(str(folder / TOKENIZER_FILE))
        for module in self.children():
            if hasattr(module, "save_config"):
                module.save_config(folder)  # type: ignore[operator]

    def tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.as_tensor(array, device=self.device)

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        return tokenize(self.tokenizer, texts, self.settings.max_tokens)

    def count_tokens(self, dialogues: Dialogues, links: np.ndarray) -> np.ndarray:
        """The tokens of each linked row, by row, with a last 0 that the link -1 reaches."""
        counts = np.zeros(len(dialogues.parents) + 1, np.int64)
        for rows in chunks(np.unique(links[links >= 0])):
            counts[rows] = [len(tokens) for tokens in self.tokenize(dialogues.texts_of(rows))]
        return counts
