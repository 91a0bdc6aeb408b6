"""The recipe `plato`."""

import math
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer

from dialoguegraph.corpus import Corpus
from dialoguegraph.recipes import RECIPES, SCRATCH, PlatoSettings, SavedModel
from training.dialogues import Dialogues, chunks
from training.engine.run import Run
from training.packs import Pack
from training.plato.coherence import Coherence
from training.plato.model import RANKER_FOLDER, Plato
from training.plato.network import new_network, saved_network
from training.plato.stages import COHERENCE, count_in_use, train_coherence, train_latents, train_pairs
from training.ranking.contrast import recall_at_1
from training.ranking.encoder import EncoderRanker, train_encoder_ranker
from training.replies import (
    NONE_UNSEEN,
    TOO_FEW_TO_RANK,
    Replies,
    caution_about,
    learning_splits,
    training_texts,
    unseen_replies,
)
from training.text.backbone import saved_backbone
from training.text.tokens import TOKENIZER_FILE, prepare_tokenizer, read_tokenizer
from training.topic.discriminator import TopicDiscriminator

PAIRS_TIME, LATENTS_TIME, RANKER_TIME = 0.3, 0.4, 0.3
MOST_REPLIES = 500_000
REPLIES_AT_ONCE = 32


def train_plato(run: Run, corpus: Corpus, settings: PlatoSettings, discriminator: TopicDiscriminator | None) -> Plato:
    splits, texts = learning_splits(corpus, settings, MOST_REPLIES), training_texts(corpus)
    tokenizer = prepare_tokenizer(run, texts)
    network = new_network(settings, tokenizer)
    model = Plato(settings, tokenizer, network, corpus.language, discriminator).to(run.hardware.device)
    run.log(f"The generator has {sum(weight.numel() for weight in model.parameters()):,} parameters")
    train_pairs(run, settings.share(PAIRS_TIME, epochs=settings.pair_epochs), model, *splits)
    coherence = Coherence(deepcopy(network)).to(model.device) if settings.ranker == "plato" else None
    train_latents(run, settings.share(LATENTS_TIME), model, *splits)
    ranking = settings.share(RANKER_TIME, epochs=settings.ranker_epochs)
    splits[0] = splits[0].some_trees(settings.ranker_replies or len(splits[0]), settings.seed)
    if coherence:
        train_coherence(run, ranking, model, coherence, *splits)
        model.ranker = coherence
    else:
        part = run.part(RANKER_FOLDER, encoder_settings(ranking))
        model.ranker = train_encoder_ranker(part, COHERENCE, texts, *splits)
    return model.eval()


def encoder_settings(settings: PlatoSettings) -> PlatoSettings:
    if settings.encoder == SCRATCH:
        return replace(settings, backbone=SCRATCH)
    return replace(settings, backbone=settings.encoder, layers=0, learning_rate=settings.encoder_rate)


def measure_surprise(model: Plato, dialogues: Dialogues, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each reply's negative log-likelihood after the context that a chat would give it, and its likeliest latent."""
    reach, surprises, latents = model.reach_of(dialogues, dialogues.parents[rows]), [], []
    for part in chunks(rows, REPLIES_AT_ONCE):
        layout = model.lay_out(dialogues, Pack.of(dialogues, part[:, None], reach))
        surprise, posterior = model.speaker.marginal_surprise(layout)
        surprises.append(surprise)
        latents.append(posterior.argmax(dim=1))
    return torch.cat(surprises).cpu().numpy(), torch.cat(latents).cpu().numpy()


def score_replies(model: Plato, test: Replies) -> dict[str, Any]:
    if not len(test):
        return dict.fromkeys(RECIPES["plato"].metrics) | {"reason": NONE_UNSEEN}
    surprises, latents = measure_surprise(model, test.dialogues, test.rows)
    metrics: dict[str, Any] = {
        "perplexity": math.exp(surprises.sum() / model.count_tokens(test.dialogues, test.rows).sum()),
        "latents_used": count_in_use(torch.from_numpy(np.bincount(latents))),
        "recall_at_1": recall_at_1(model.coherence, test),
    }
    if metrics["recall_at_1"] is None:
        metrics["reason"] = TOO_FEW_TO_RANK
    return metrics


@torch.no_grad()
def evaluate_plato(run: Run, corpus: Corpus, model: Plato) -> tuple[dict[str, Any], dict[str, Any]]:
    run.announce("Scoring the test split")
    test = unseen_replies(corpus, model.settings.test_replies)
    with run.hardware.autocast():
        metrics = score_replies(model, test) | {"threshold": model.threshold, "test_replies": len(test)}
    if model.threshold is None:
        lack = "It has no topic switch, which takes replies from two topics or trees."
        metrics["reason"] = f"{metrics.get('reason', '')} {lack}".strip()
    return metrics, caution_about(corpus, model.settings.steps)


def rebuild_plato(
    folder: Path,
    saved: SavedModel,
    settings: PlatoSettings,
    tokenizer: Tokenizer,
    discriminator: TopicDiscriminator | None,
) -> Plato:
    model = Plato(settings, tokenizer, saved_network(folder, settings), saved.language, discriminator)
    if settings.ranker == "plato":
        model.ranker = Coherence(saved_network(folder, settings))
    else:
        inner = folder / RANKER_FOLDER
        model.ranker = EncoderRanker(settings, read_tokenizer(inner / TOKENIZER_FILE), saved_backbone(inner))
    return model
