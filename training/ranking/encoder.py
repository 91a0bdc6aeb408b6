"""A ranker on a pretrained encoder. It reads each utterance once, as context and as reply alike.

So every reply in a batch is a false one for all the other contexts at no cost, and candidates share their context.
"""

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import nn
from torch.nn import functional

from dialoguegraph.recipes import Settings
from training.dialogues import Dialogues
from training.engine.batches import Samples
from training.engine.loop import Stage, fit
from training.engine.optimisers import fine_tuner
from training.engine.run import Run
from training.model import Model
from training.ranking.contrast import contrast_loss, false_replies, neighbour_samples
from training.replies import Replies
from training.text.backbone import Backbone, new_backbone
from training.text.tokens import prepare_tokenizer

EARLIER = 4
NEAR = 16
FADING = 0.6
SHARPNESS = 16


class Head(nn.Module):
    """At first a context is the faded sum of its utterances, and a reply is itself. Training adds corrections."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.fades = nn.Parameter(FADING ** torch.arange(float(EARLIER)))
        self.context, self.reply = correction(2 * width, width), correction(width, width)

    def forward(self, earlier: torch.Tensor, replies: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        contexts = (earlier * self.fades[:, None]).sum(dim=1) + self.context(earlier[:, :2].flatten(1))
        return SHARPNESS * functional.normalize(contexts), functional.normalize(replies + self.reply(replies))


def correction(inputs: int, width: int) -> nn.Module:
    last = nn.Linear(2 * width, width)
    nn.init.zeros_(last.weight)
    return nn.Sequential(nn.Linear(inputs, 2 * width), nn.GELU(), last)


class EncoderRanker(Model):
    def __init__(self, settings: Settings, tokenizer: Tokenizer, backbone: Backbone) -> None:
        super().__init__(settings, tokenizer)
        self.backbone, self.head = backbone, Head(backbone.width)

    def forward(self, dialogues: Dialogues, contexts: np.ndarray, replies: np.ndarray) -> tuple[torch.Tensor, ...]:
        """Vectors of contexts and of replies, whose products are logits."""
        texts, places = dialogues.distinct(np.column_stack([replies, dialogues.ancestors(contexts, EARLIER - 1)]))
        vectors = functional.pad(self.backbone(self.tokenize(texts))[:, 0], (0, 0, 1, 0))
        read = functional.embedding(self.tensor(places), vectors)
        return self.head(read[:, 1:], read[:, 0])

    def scores(self, dialogues: Dialogues, contexts: np.ndarray, replies: np.ndarray) -> np.ndarray:
        return torch.mul(*self(dialogues, contexts, replies)).sum(dim=1).cpu().numpy()


def train_encoder_ranker(run: Run, name: str, texts: list[str], train: Replies, validation: Replies) -> EncoderRanker:
    settings, tokenizer = run.settings, prepare_tokenizer(run, texts)
    backbone = new_backbone(settings, tokenizer.get_vocab_size(), settings.max_tokens)
    model = EncoderRanker(settings, tokenizer, backbone).to(run.hardware.device)

    def samples(replies: Replies) -> Samples:
        dialogues = replies.dialogues

        def loss(rows: np.ndarray) -> torch.Tensor:
            contexts, candidates = model(dialogues, dialogues.parents[rows], rows)
            # A context's own turns, and those that follow, are so like it that ranking them down would unlearn topics.
            lines = dialogues.ancestors(rows, NEAR)
            above = (lines[:, :, None] == rows).any(axis=1)
            return contrast_loss(contexts @ candidates.T, false_replies(dialogues, rows) & ~above & ~above.T)

        return neighbour_samples(replies, model.count_tokens(dialogues, replies.rows), loss)

    optimiser = fine_tuner(backbone, model.head, settings.learning_rate)
    fit(run, Stage(name, settings, model, optimiser, samples(train), samples(validation)))
    return model
