"""The default act classifier: a transformer reads each utterance once, and a small head reads its neighbours.

An utterance's vector does not depend on its context, so dialogues that share a prefix share its work. The head sees
two utterances back and the replies, which makes a tag the same however a tree is cut into batches.
"""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.special import log_softmax, softmax
from tokenizers import Tokenizer
from torch import nn
from torch.nn import functional

from dialoguegraph.recipes import ActSettings
from training.acts.classifier import ActClassifier
from training.acts.linear import LinearActs
from training.acts.windows import EARLIER, Windows, window_links
from training.dialogues import Dialogues
from training.text.backbone import Backbone

HIDDEN = 256
SIMILARITY_SCALE = 20


class Head(nn.Module):
    def __init__(self, width: int, acts: int) -> None:
        super().__init__()
        self.past = nn.Linear(5 * width + 3 * EARLIER, HIDDEN)
        self.future = nn.Linear(2 * width + 4, HIDDEN)
        self.past_acts, self.both_acts = nn.Linear(HIDDEN, acts), nn.Linear(HIDDEN, acts)

    def forward(self, vectors: torch.Tensor, windows: Windows) -> torch.Tensor:
        """Logits as (row, view, act), from a vector for each of the windows' texts."""
        links = torch.from_numpy(windows.links).to(vectors.device)
        same = torch.from_numpy(windows.same_speaker).to(vectors.device).float()
        near, present = functional.embedding(links, functional.pad(vectors, (0, 0, 1, 0))), (links > 0).float()
        own, parent, grandparent = near[:, : EARLIER + 1].unbind(1)
        earlier, later = slice(1, EARLIER + 1), slice(EARLIER + 1, None)
        replies = present[:, later].sum(1, keepdim=True)
        reply = near[:, later].sum(1) / replies.clamp(min=1)
        # Neighbours start out quieter than the utterance itself, which matters when labels are few.
        past = [own, parent / 2, grandparent / 4, own * parent / 4, own * grandparent / 4]
        past += [similarity(own, parent), similarity(own, grandparent), present[:, earlier], same[:, earlier]]
        future = [reply / 2, own * reply / 4, similarity(own, reply), similarity(parent, reply)]
        future += [replies.clamp(max=1), same[:, later].sum(1, keepdim=True) / replies.clamp(min=1)]
        hidden = self.past(torch.cat(past, dim=1))
        both = hidden + self.future(torch.cat(future, dim=1))
        return torch.stack([self.past_acts(functional.gelu(hidden)), self.both_acts(functional.gelu(both))], dim=1)


def similarity(first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
    return SIMILARITY_SCALE * (first * second).mean(dim=1, keepdim=True)


class EncoderClassifier(ActClassifier):
    blend: torch.Tensor
    """For each view, the weights of the scores that `opinions` gives."""
    rarity: torch.Tensor
    """Minus the logarithm of each act's share of the training labels."""

    def __init__(self, settings: ActSettings, tokenizer: Tokenizer, acts: Sequence[str], backbone: Backbone) -> None:
        super().__init__(settings, tokenizer, acts)
        self.backbone = backbone
        self.head = Head(backbone.width, len(acts))
        self.linear = LinearActs(settings.ngrams, len(acts))
        self.register_buffer("blend", torch.tensor([[0.5, 0.5, 0.0]]).repeat(2, 1))
        self.register_buffer("rarity", torch.zeros(len(acts)))

    def windows(self, dialogues: Dialogues, rows: np.ndarray) -> Windows:
        links = window_links(dialogues, rows)
        texts, places = dialogues.distinct(links)
        same_speaker = (dialogues.speakers[links] == dialogues.speakers[rows, None]) & (links >= 0)
        return Windows(self.tokenize(texts), places, same_speaker)

    def forward(self, windows: Windows) -> torch.Tensor:
        return self.head(self.backbone(windows.tokens)[:, 0], windows).float()

    def opinions(self, dialogues: Dialogues, rows: np.ndarray) -> np.ndarray:
        """The scores to blend, as (row, view, act, source): the transformer's, the n-grams', and the act's rarity."""
        windows = self.windows(dialogues, rows)
        neural = self(windows).log_softmax(dim=2).cpu().numpy()
        rarity = np.broadcast_to(self.rarity.cpu().numpy(), neural.shape)
        return np.stack([neural, log_softmax(self.linear.logits(windows), axis=2), rarity], axis=3)

    def predict(self, dialogues: Dialogues, rows: np.ndarray, known: np.ndarray) -> np.ndarray:
        return softmax(np.einsum("rvas,vs->rva", self.opinions(dialogues, rows), self.blend.cpu().numpy()), axis=2)
