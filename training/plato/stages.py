"""The three stages of PLATO-2's curriculum."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from torch import nn

from dialoguegraph.recipes import PlatoSettings
from training.engine.batches import Samples
from training.engine.loop import Stage, fit
from training.engine.optimisers import warm_then_linear, warm_then_root
from training.engine.run import Run
from training.generator import new_optimiser
from training.packs import Pack, Window, group_replies
from training.plato.coherence import Coherence
from training.plato.layouts import Layout
from training.plato.model import Plato
from training.plato.speaker import imbalance
from training.replies import Replies

PAIRS, LATENTS, COHERENCE = "stage 1, pairs", "stage 2.1, latents", "stage 2.2, coherence"
# The replies of one tree are alike, so a batch holds a few groups from different trees.
GROUPS_IN_BATCH = 4
LATER_RATE = 0.5
RESTART_SHARE = 0.04
IN_USE_SHARE = 0.01
BORROWING_TRIES = 8


class Covering:
    """A split's replies, each in one window, in groups whose contexts are computed together."""

    def __init__(self, model: Plato, replies: Replies, window: Window, restart_share: float = 0) -> None:
        settings, dialogues = model.settings, replies.dialogues
        self.model, self.dialogues = model, dialogues
        self.lengths = model.count_tokens(dialogues, np.append(replies.rows, replies.parents))
        restarts = np.random.default_rng(settings.seed).random(len(dialogues.parents)) < restart_share
        if settings.layout == "tree":
            self.reach, windows = window.tile(dialogues, self.lengths, restarts)
            most = max(1, settings.batch_tokens // GROUPS_IN_BATCH)
            self.groups = group_replies(replies.rows, windows[replies.parents], self.lengths, most)
            self.targets = self.tokens = np.array([self.lengths[group].sum() for group in self.groups], np.int64)
        else:
            self.reach = np.where(restarts, 1, window.slide(dialogues, self.lengths, replies.parents))
            self.groups, self.targets = list(replies.rows[:, None]), self.lengths[replies.rows]
            context = self.lengths[dialogues.ancestors(replies.parents, window.turns - 1)].cumsum(axis=1)
            self.tokens = self.targets + context[np.arange(len(replies)), self.reach[replies.parents] - 1]

    def pack(self, numbers: np.ndarray) -> Pack:
        return Pack.of(self.dialogues, [self.groups[number] for number in numbers], self.reach)

    def samples(self, loss: Callable[[Layout], torch.Tensor]) -> Samples:
        def loss_of(numbers: np.ndarray) -> torch.Tensor:
            return loss(self.model.lay_out(self.dialogues, self.pack(numbers)))

        return Samples(self.tokens, self.targets, loss_of)


def stage_of(run: Run, name: str, settings: PlatoSettings, trained: nn.Module, *splits: Samples) -> Stage:
    # The later stages go on from trained weights.
    rate = settings.learning_rate * (1 if name == PAIRS else LATER_RATE)
    schedule = warm_then_root if settings.optimiser == "paper" else warm_then_linear
    return Stage(name, settings, trained, new_optimiser(run, settings, trained, rate), splits[0], splits[1], schedule)


def with_contexts_scored(pairs: Covering) -> Samples:
    """A causal layout computes a pair's first utterance anyway, so it learns that too, as if it opened a dialogue."""
    model, dialogues = pairs.model, pairs.dialogues

    def loss(numbers: np.ndarray) -> torch.Tensor:
        pack = pairs.pack(numbers)
        return model.speaker.plain_loss(model.lay_out(dialogues, replace(pack, replies=np.arange(len(pack.rows)))))

    firsts = dialogues.parents[[group[0] for group in pairs.groups]]
    return Samples(pairs.tokens, pairs.targets + pairs.lengths[firsts], loss)


def train_pairs(run: Run, settings: PlatoSettings, model: Plato, *splits: Replies) -> None:
    coverings = [Covering(model, split, Window(1)) for split in splits]
    samples = [covering.samples(model.speaker.plain_loss) for covering in coverings]
    if settings.layout == "tree":
        samples[0] = with_contexts_scored(coverings[0])
    fit(run, stage_of(run, PAIRS, settings, model.speaker.network, *samples))


def train_latents(run: Run, settings: PlatoSettings, model: Plato, train: Replies, validation: Replies) -> None:
    recent = torch.zeros(settings.latents)

    def loss(layout: Layout) -> torch.Tensor:
        likelihood, bag, posterior = model.speaker.latent_losses(layout)
        if model.speaker.training:
            recent.mul_(0.9).add_(posterior.argmax(dim=1).bincount(minlength=len(recent)).cpu())
            stage.measures["likelihood loss"] = likelihood.item() / layout.sizes[layout.pack.replies].sum().item()
            stage.measures["latents in use"] = count_in_use(recent)
        return likelihood + bag + settings.balance * imbalance(posterior)

    coverings = Covering(model, train, model.window, RESTART_SHARE), Covering(model, validation, model.window)
    stage = stage_of(run, LATENTS, settings, model.speaker, *(covering.samples(loss) for covering in coverings))
    fit(run, stage)


def count_in_use(choices: torch.Tensor) -> int:
    """How many latents are the likeliest for a hundredth of the replies or more."""
    return int((choices >= IN_USE_SHARE * choices.sum()).sum())


def borrow_replies(replies: Replies, rows: np.ndarray) -> np.ndarray:
    """A random reply for each row, or -1 where none was found that is neither its sibling nor the same words."""
    dialogues = replies.dialogues
    drawn = replies.rows[torch.randint(len(replies), (len(rows), BORROWING_TRIES)).numpy()]
    _, texts = dialogues.distinct(np.column_stack([rows, drawn]))
    false = (dialogues.parents[drawn] != dialogues.parents[rows, None]) & (texts[:, 1:] != texts[:, :1])
    return np.where(false.any(axis=1), drawn[np.arange(len(rows)), false.argmax(axis=1)], -1)


def coherence_samples(model: Plato, ranker: Coherence, replies: Replies, measures: dict[str, float]) -> Samples:
    def loss(numbers: np.ndarray) -> torch.Tensor:
        rows, parents = replies.rows[numbers], replies.dialogues.parents[replies.rows[numbers]]
        false = borrow_replies(replies, rows)
        contexts, candidates = np.append(parents, parents[false >= 0]), np.append(rows, false[false >= 0])
        layout = model.pair_up(replies.dialogues, contexts, candidates)
        coherence, filling = ranker.losses(layout, np.arange(len(candidates)) < len(rows))
        measures["coherence loss"] = coherence.item()
        return (coherence + filling) * len(rows)

    links = replies.dialogues.ancestors(replies.rows, model.window.turns)
    lengths = model.count_tokens(replies.dialogues, links)[links]
    tokens = lengths[:, 0] + lengths[:, 1:].sum(axis=1).clip(max=model.window.tokens)
    return Samples(2 * tokens, np.ones(len(replies), int), loss)


def train_coherence(run: Run, settings: PlatoSettings, model: Plato, ranker: Coherence, *splits: Replies) -> None:
    measures: dict[str, float] = {}
    stage = stage_of(
        run, COHERENCE, settings, ranker, *(coherence_samples(model, ranker, split, measures) for split in splits)
    )
    fit(run, replace(stage, measures=measures))
