"""Two cheap signs that a reply belongs to its context: shared n-grams, and a shared likely topic."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from scipy.special import log_softmax, logsumexp
from torch import nn

from training.text.ngrams import NGrams, presence, unit_rows

MOST_NGRAMS = 100_000
MOST_TOPICS = 100
SMOOTHING = 0.1
FADING = 0.7
OVERLAP_SCALE = 10


class Lexical(nn.Module):
    likelihoods: torch.Tensor
    """Naive Bayes: the log-probability of each n-gram in each topic."""

    def __init__(self, longest: int) -> None:
        super().__init__()
        self.ngrams = NGrams(longest)
        self.register_buffer("likelihoods", torch.zeros(0, 1))

    def learn(self, sequences: Sequence[Sequence[int]], topics: np.ndarray) -> None:
        """`topics` numbers each sequence's topic. The rarest topics of a corpus that has very many count as one."""
        if not self.ngrams.longest:
            return
        self.ngrams.learn(sequences, MOST_NGRAMS)
        ranks = np.argsort(np.argsort(-np.bincount(topics), kind="stable"))
        topics = np.minimum(ranks[topics], MOST_TOPICS - 1)
        members = presence(np.arange(len(topics)), topics, (len(topics), topics.max() + 1))
        counts = (self.ngrams.vectors(sequences)[1:].T @ members).toarray() + SMOOTHING
        self.likelihoods = torch.from_numpy(np.log(counts / counts.sum(axis=0))).float()

    def signs(self, sequences: Sequence[Sequence[int]], links: np.ndarray) -> np.ndarray:
        """Both signs as (pair, sign). A row of `links` is a reply and then its context, latest first."""
        vectors, likelihoods = self.ngrams.vectors(sequences), self.likelihoods.cpu().numpy()
        reply = vectors[links[:, 0]]
        faded = (vectors[earlier] * FADING**age for age, earlier in enumerate(links[:, 1:].T))
        context = unit_rows(sum(faded, sparse.csr_array(reply.shape, dtype=np.float32)))
        together = log_softmax(reply @ likelihoods, axis=1) + log_softmax(context @ likelihoods, axis=1)
        # The odds against two unrelated texts. They are even when either text says nothing about the known topics.
        same_topic = logsumexp(together, axis=1) + np.log(likelihoods.shape[1])
        return np.column_stack([OVERLAP_SCALE * reply.multiply(context).sum(axis=1), same_topic])
