"""The recipe `topic`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch.nn import functional

from dialoguegraph.corpus import Corpus
from dialoguegraph.recipes import SavedModel, TopicSettings
from dialoguegraph.splits import TEST, TRAIN, VALIDATION
from training.blending import fit_blend
from training.dialogues import Dialogues, chunks, codes, in_split, places, readable_rows
from training.engine.batches import Samples
from training.engine.loop import Stage, fit
from training.engine.optimisers import fine_tuner
from training.engine.run import Run
from training.failures import TooLittleData
from training.text.backbone import new_backbone, saved_backbone
from training.text.tokens import prepare_tokenizer
from training.topic.discriminator import TopicDiscriminator
from training.topic.metrics import choose_threshold, score_topic

# A time budget holds for a corpus of any size only if the work around the steps is bounded too.
MOST_PAIRS = {TRAIN: 200_000, VALIDATION: 2_000, TEST: 2_000}
MOST_LEXICAL_TEXTS = 200_000


@dataclass(frozen=True)
class Pairs:
    """The topic pairs of one split, with the context that the model reads."""

    dialogues: Dialogues
    links: np.ndarray
    true: np.ndarray

    def opinions(self, model: TopicDiscriminator) -> np.ndarray:
        parts = [model.opinions(self.dialogues, links) for links in chunks(self.links)]
        return np.concatenate([np.empty((0, len(model.blend))), *parts])


def split_pairs(corpus: Corpus, settings: TopicSettings, *splits: str) -> list[Pairs]:
    dialogues, ids = Dialogues.from_corpus(corpus), corpus.utterances["id"]
    table = corpus.topic_pairs(settings.seed).select(["first_id", "second_id", "label", "split"])
    firsts, seconds = places(table["first_id"], ids), places(table["second_id"], ids)
    found = []
    for split in splits:
        readable = readable_rows(corpus, split)
        # The table is shuffled, and each true pair is followed by its false one.
        kept = np.flatnonzero(in_split(table, split) & readable[firsts])[
            : MOST_PAIRS[split] if settings.minutes else None
        ]
        context = dialogues.within(readable).ancestors(firsts[kept], settings.context - 1)
        found.append(Pairs(dialogues, np.column_stack([seconds[kept], context]), table["label"].to_numpy()[kept] == 1))
    return found


def train_topic(run: Run, corpus: Corpus, settings: TopicSettings) -> TopicDiscriminator:
    train, validation = split_pairs(corpus, settings, TRAIN, VALIDATION)
    if not len(train.links):
        raise TooLittleData(
            "The train split needs replies from two topics or trees. Collect or import more, then train again."
        )
    rows = np.flatnonzero(in_split(corpus.utterances, TRAIN))
    tokenizer = prepare_tokenizer(run, train.dialogues.texts_of(rows))
    backbone = new_backbone(settings, tokenizer.get_vocab_size(), (settings.context + 1) * settings.max_tokens)
    model = TopicDiscriminator(settings, tokenizer, backbone).to(run.hardware.device)

    def samples(pairs: Pairs) -> Samples:
        def loss(numbers: np.ndarray) -> torch.Tensor:
            logits = model(*model.read(pairs.dialogues, pairs.links[numbers]))
            true = torch.from_numpy(pairs.true[numbers]).to(logits)
            return functional.binary_cross_entropy_with_logits(logits, true, reduction="sum")

        tokens = model.count_tokens(pairs.dialogues, pairs.links)[pairs.links].sum(axis=1)
        return Samples(tokens, np.ones(len(tokens), int), loss, None if backbone.packs else tokens)

    run.announce("Cutting the pairs into batches")
    optimiser = fine_tuner(backbone, model.head, settings.learning_rate)
    fit(run, Stage("discriminator", settings, model, optimiser, samples(train), samples(validation)))
    if run.leads:
        run.announce("Fitting the n-gram model")
        rows = rows[:: len(rows) // MOST_LEXICAL_TEXTS + 1]
        model.lexical.learn(
            model.tokenize(train.dialogues.texts_of(rows)), codes(corpus.utterances["topic"].take(rows))
        )
    return model


@torch.no_grad()
def evaluate_topic(run: Run, corpus: Corpus, model: TopicDiscriminator) -> tuple[dict[str, Any], dict[str, Any]]:
    settings = model.settings
    validation, test = split_pairs(corpus, settings, VALIDATION, TEST)
    with run.hardware.autocast():
        run.announce("Scoring the validation split")
        opinions = validation.opinions(model)
        if settings.ngrams:
            choose_blend(model, opinions, validation.true)
        if not settings.threshold and len(opinions):
            model.threshold = choose_threshold(model.weigh(opinions)[validation.true], settings.recall)
        run.announce("Scoring the test split")
        metrics, details = score_topic(model.weigh(test.opinions(model)), test.true, model.threshold)
    if not settings.threshold and not len(opinions):
        details["caution"] = f"The validation split has no pairs, so the threshold is simply {model.threshold}."
        run.log(details["caution"])
    return metrics, details


def choose_blend(model: TopicDiscriminator, opinions: np.ndarray, true: np.ndarray) -> None:
    classes = np.stack([np.zeros_like(opinions), opinions], axis=1)
    weights = fit_blend(classes, np.column_stack([~true, true]).astype(float), np.array([0.7, 0.3, 0.5, 0.0]))
    model.blend.copy_(torch.from_numpy(weights))


def rebuild_topic(folder: Path, saved: SavedModel, settings: TopicSettings, tokenizer: Tokenizer) -> TopicDiscriminator:
    model = TopicDiscriminator(settings, tokenizer, saved_backbone(folder))
    model.threshold = float(saved.metrics["threshold"])
    return model
