"""Telling the true reply from others: as a loss within a batch, and as a metric."""

from collections.abc import Callable

import numpy as np
import torch
from torch.nn import functional

from training.dialogues import Dialogues, chunks
from training.engine.batches import Samples
from training.packs import group_replies
from training.replies import Replies

CHOICES = 10
GROUP_TOKENS = 160
Scorer = Callable[[Dialogues, np.ndarray, np.ndarray], np.ndarray]
"""From the rows at which contexts end, and the rows of as many replies, to a logit for each pair."""


def false_replies(dialogues: Dialogues, rows: np.ndarray) -> np.ndarray:
    """Whether the second of two replies is wrong in place of the first. A sibling is not, nor are the same words."""
    _, texts = dialogues.distinct(rows)
    parents = dialogues.parents[rows]
    return (parents[:, None] != parents) & (texts[:, None] != texts)


def contrast_loss(scores: torch.Tensor, false: np.ndarray) -> torch.Tensor:
    """Summed cross-entropy of choosing each context's own reply, from scores as (context, reply)."""
    own = torch.arange(len(scores), device=scores.device)
    also_true = torch.from_numpy(~false).to(scores.device).fill_diagonal_(False)
    return functional.cross_entropy(scores.float().masked_fill(also_true, -1e4), own, reduction="sum")


def neighbour_samples(replies: Replies, lengths: np.ndarray, loss: Callable[[np.ndarray], torch.Tensor]) -> Samples:
    """Runs of replies from one tree, which share their contexts."""
    groups = group_replies(replies.rows, replies.dialogues.trees[replies.rows], lengths, GROUP_TOKENS)
    tokens, sizes = np.array([lengths[group].sum() for group in groups]), np.array(list(map(len, groups)))
    return Samples(tokens, sizes, lambda numbers: loss(np.concatenate([groups[number] for number in numbers])))


def recall_at_1(score: Scorer, replies: Replies) -> float | None:
    """How often the true reply scores above nine others drawn from `replies`. None if there are too few."""
    random, lineups = np.random.default_rng(0), []
    for number, false in enumerate(false_replies(replies.dialogues, replies.rows)):
        if false.sum() >= CHOICES - 1:
            lineups.append([number, *random.choice(np.flatnonzero(false), CHOICES - 1, replace=False)])
    if not lineups:
        return None
    wins = []
    for part in chunks(replies.rows[np.array(lineups)]):
        contexts = np.repeat(replies.dialogues.parents[part[:, 0]], CHOICES)
        scores = score(replies.dialogues, contexts, part.ravel()).reshape(part.shape)
        wins.append(scores[:, 0] > scores[:, 1:].max(axis=1))
    return float(np.concatenate(wins).mean())
