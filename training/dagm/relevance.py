"""The dual LSTM of Lowe et al. (2015): one LSTM reads the context and the reply, and a matrix joins the two."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from training.dagm.recurrent import mean_over_time, pad, run_through
from training.ranking.contrast import contrast_loss

WIDTH = 100


class Relevance(nn.Module):
    def __init__(self, vocabulary: int) -> None:
        super().__init__()
        self.words, self.reader = nn.Embedding(vocabulary, WIDTH), nn.LSTM(WIDTH, WIDTH)
        self.dropout = nn.Dropout(0.2)
        self.matrix, self.bias = nn.Parameter(torch.eye(WIDTH)), nn.Parameter(torch.zeros(()))

    @torch.no_grad()
    def start_from(self, words: torch.Tensor) -> None:
        """Begin with the main directions of word vectors that are already trained."""
        main = torch.linalg.svd(words - words.mean(dim=0), full_matrices=False).U[:, :WIDTH]
        self.words.weight[:, : main.shape[1]] = main * len(words) ** 0.5
        self.words.weight.mul_(0.3)

    def read(self, sequences: Sequence[Sequence[int]]) -> torch.Tensor:
        tokens, real = pad(sequences, self.bias.device)
        states = run_through(self.reader, self.dropout(self.words(tokens)))
        return functional.layer_norm(mean_over_time(states, real), (WIDTH,)) / WIDTH**0.25

    def forward(self, contexts: Sequence[Sequence[int]], replies: Sequence[Sequence[int]]) -> tuple[torch.Tensor, ...]:
        """Vectors whose products, plus `bias`, are the logits of relevance."""
        return (self.read(contexts) @ self.matrix).float(), self.read(replies)

    def loss(
        self, contexts: Sequence[Sequence[int]], replies: Sequence[Sequence[int]], false: np.ndarray
    ) -> torch.Tensor:
        """Every other reply in the batch is a negative sample. Choosing among them teaches the ranking, and the
        binary loss, in which they together weigh as much as the true one, makes the score a probability."""
        left, right = self(contexts, replies)
        logits, wrong = (left @ right.T).float() + self.bias, torch.from_numpy(false).to(left)
        misfits = (functional.softplus(logits) * wrong).sum(dim=1) / wrong.sum(dim=1).clamp(min=1)
        return contrast_loss(logits, false) + (functional.softplus(-logits.diagonal()) + misfits).sum()
