"""How each kind of act classifier is trained."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from dialoguegraph.recipes import ActSettings
from training.acts.encoder import EncoderClassifier
from training.acts.gru import GruClassifier
from training.acts.labels import Labels
from training.acts.windows import window_links
from training.dialogues import Dialogues
from training.engine.batches import Samples
from training.engine.loop import Stage, fit
from training.engine.optimisers import constant, fine_tuner
from training.engine.run import Run
from training.text.backbone import new_backbone
from training.text.tokens import prepare_tokenizer
from training.text.word_vectors import learn_vectors, read_vectors

STAGE = "classifier"
GROUP_ROWS = 16
SMOOTHING = 0.05


@dataclass(frozen=True)
class Labelled:
    """The labelled rows of one split, depth first, and the dialogues that may be read around them."""

    dialogues: Dialogues
    rows: np.ndarray
    labels: Labels

    def groups(self) -> list[np.ndarray]:
        """Runs of neighbouring rows, which are trained together since their windows overlap."""
        roots = self.dialogues.trees[self.rows]
        trees = np.split(self.rows, np.flatnonzero(np.diff(roots)) + 1)
        return [tree[start : start + GROUP_ROWS] for tree in trees for start in range(0, len(tree), GROUP_ROWS)]

    def loss(self, logits: torch.Tensor, rows: np.ndarray, smoothing: float = 0) -> torch.Tensor:
        """Cross-entropy with the raters' distribution, averaged over the views in `logits` and summed over rows."""
        shares = (
            torch.from_numpy(self.labels.shares(rows)).to(logits.device)[:, :, None].expand(-1, -1, logits.shape[1])
        )
        losses = functional.cross_entropy(logits.transpose(1, 2), shares, reduction="none", label_smoothing=smoothing)
        return losses.mean(dim=1).sum()


def train_encoder(
    run: Run, settings: ActSettings, acts: Sequence[str], texts: Sequence[str], train: Labelled, validation: Labelled
) -> EncoderClassifier:
    tokenizer = prepare_tokenizer(run, texts)
    backbone = new_backbone(settings, tokenizer.get_vocab_size(), settings.max_tokens)
    model = EncoderClassifier(settings, tokenizer, acts, backbone).to(run.hardware.device)

    def samples(split: Labelled) -> Samples:
        groups, lengths = split.groups(), model.count_tokens(split.dialogues, window_links(split.dialogues, split.rows))

        def loss(numbers: np.ndarray) -> torch.Tensor:
            rows = np.concatenate([groups[number] for number in numbers])
            return split.loss(model(model.windows(split.dialogues, rows)), rows, SMOOTHING)

        tokens = [lengths[np.unique(window_links(split.dialogues, group))].sum() for group in groups]
        return Samples(np.array(tokens), np.array([len(group) for group in groups]), loss)

    run.announce("Cutting the dialogues into batches")
    optimiser = fine_tuner(backbone, model.head, settings.learning_rate)
    fit(run, Stage(STAGE, settings, model, optimiser, samples(train), samples(validation)))
    if run.leads:
        run.announce("Fitting the n-gram model")
        shares = train.labels.shares(train.rows)
        model.linear.learn(model.windows(train.dialogues, train.rows), shares)
        model.rarity.copy_(torch.from_numpy(-np.log((shares.sum(axis=0) + 1) / (len(shares) + len(acts)))))
    return model


def train_gru(
    run: Run, settings: ActSettings, acts: Sequence[str], texts: Sequence[str], train: Labelled, validation: Labelled
) -> GruClassifier:
    tokenizer = prepare_tokenizer(run, texts)
    model = GruClassifier(settings, tokenizer, acts).to(run.hardware.device)
    if settings.vectors:
        model.vectors.copy_(read_vectors(Path(settings.vectors), tokenizer, settings.width))
    else:
        model.vectors.copy_(learn_vectors(run, model.tokenize(texts), tokenizer.get_vocab_size()))

    def samples(split: Labelled) -> Samples:
        links = split.dialogues.ancestors(split.rows, 1)
        previous = np.append(split.labels.gold, -1)[links[:, 1:]].astype(np.int64)

        def loss(numbers: np.ndarray) -> torch.Tensor:
            return split.loss(model(split.dialogues, split.rows[numbers], previous[numbers]), split.rows[numbers])

        return Samples(model.count_tokens(split.dialogues, links)[links].sum(axis=1), np.ones(len(links), int), loss)

    optimiser = torch.optim.Adadelta(model.parameters(), settings.learning_rate, rho=0.95)
    fit(run, Stage(STAGE, settings, model, optimiser, samples(train), samples(validation), constant))
    return model
