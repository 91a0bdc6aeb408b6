"""A cross-encoder that scores how well an utterance continues a dialogue."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from scipy.special import expit
from tokenizers import Tokenizer
from torch import nn

from dialoguegraph.errors import Refused
from dialoguegraph.recipes import TopicSettings
from training.dialogues import Dialogues
from training.model import Model
from training.text.backbone import Backbone
from training.topic.lexical import Lexical


class TopicDiscriminator(Model):
    """Its `links` have a row for each pair: the reply's row, then the context's rows, latest first."""

    settings: TopicSettings
    blend: torch.Tensor
    """The weights of the scores that `opinions` gives."""

    def __init__(self, settings: TopicSettings, tokenizer: Tokenizer, backbone: Backbone) -> None:
        super().__init__(settings, tokenizer)
        self.backbone = backbone
        self.head = nn.Linear(3 * backbone.width, 1)
        self.lexical = Lexical(settings.ngrams)
        self.threshold = settings.threshold or 0.5
        self.register_buffer("blend", torch.tensor([1.0, 0.0, 0.0, 0.0]))

    def read(self, dialogues: Dialogues, links: np.ndarray) -> tuple[list[list[int]], np.ndarray]:
        texts, places = dialogues.distinct(links)
        return self.tokenize(texts), places

    def forward(self, tokens: list[list[int]], places: np.ndarray) -> torch.Tensor:
        """A logit for each pair, whose utterances are read together as one sequence."""
        pairs = [[tokens[place - 1] for place in reversed(pair) if place] for pair in places.tolist()]
        sequences = [list(chain.from_iterable(pair)) for pair in pairs]
        starts = [len(sequence) - len(pair[-1]) for sequence, pair in zip(sequences, pairs, strict=True)]
        context, reply = self.backbone(sequences, starts).unbind(dim=1)
        return self.head(torch.cat([context * reply, (context - reply).abs(), reply], dim=1) / 4)[:, 0].float()

    def opinions(self, dialogues: Dialogues, links: np.ndarray) -> np.ndarray:
        """The scores to blend, as (pair, source): the cross-encoder's, the two lexical signs, and a constant."""
        tokens, places = self.read(dialogues, links)
        logits = self(tokens, places).cpu().numpy()
        return np.column_stack([logits, self.lexical.signs(tokens, places), np.ones(len(links))])

    def weigh(self, opinions: np.ndarray) -> np.ndarray:
        return expit(opinions @ self.blend.cpu().numpy())

    @torch.no_grad()
    def scores(self, dialogues: Dialogues, rows: np.ndarray) -> np.ndarray:
        """The probability that each row continues the dialogue above it."""
        return self.weigh(self.opinions(dialogues, dialogues.ancestors(rows, self.settings.context)))

    def score(self, context: Sequence[str], utterance: str) -> float:
        """The probability that `utterance` continues the dialogue so far."""
        if isinstance(context, str) or not context:
            raise Refused("Give the dialogue so far as a list of one utterance or more.")
        return float(self.scores(*Dialogues.from_chains([[*context, utterance]]))[0])

    def switches(self, context: Sequence[str], utterance: str) -> bool:
        """Whether `utterance` leaves the topic, so that a generator should be given it alone."""
        return bool(context) and self.score(context, utterance) < self.threshold
