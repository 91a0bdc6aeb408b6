"""The recipe `acts`."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer

from dialoguegraph.corpus import Corpus
from dialoguegraph.errors import Refused
from dialoguegraph.recipes import ActSettings, SavedModel
from dialoguegraph.splits import TEST, TRAIN, VALIDATION
from training.acts.classifier import BOTH, PAST, ActClassifier
from training.acts.encoder import EncoderClassifier
from training.acts.gru import GruClassifier
from training.acts.labels import Labels
from training.acts.metrics import accuracy, confusion, macro_f1, score_acts
from training.acts.stages import Labelled, train_encoder, train_gru
from training.blending import fit_blend
from training.dialogues import Dialogues, chunks, depth_first, in_split, readable_rows, some_trees
from training.engine.run import Run
from training.text.backbone import saved_backbone

# A time budget holds for a corpus of any size only if the work around the steps is bounded too.
MOST_ROWS = {TRAIN: 150_000, VALIDATION: 5_000, TEST: 20_000}
FEW_LABELS = 200
RARITY_WEIGHTS = (0.0, 0.2, 0.4, 0.6)


def labelled_splits(corpus: Corpus, settings: ActSettings, *splits: str) -> list[Labelled]:
    dialogues, labels, order = Dialogues.from_corpus(corpus), Labels.from_corpus(corpus), depth_first(corpus)
    found = []
    for split in splits:
        rows = order[(in_split(corpus.utterances, split) & (labels.gold >= 0))[order]]
        if settings.minutes:
            rows = some_trees(dialogues, rows, MOST_ROWS[split], settings.seed)
        found.append(Labelled(dialogues.within(readable_rows(corpus, split)), rows, labels))
    return found


def train_acts(run: Run, corpus: Corpus, settings: ActSettings) -> ActClassifier:
    train, validation = labelled_splits(corpus, settings, TRAIN, VALIDATION)
    if not len(train.rows):
        raise Refused(
            "No utterance in the train split has an act label. Open labelling or import labels, then train again."
        )
    texts = train.dialogues.texts_of(np.flatnonzero(in_split(corpus.utterances, TRAIN)))
    trainer = train_gru if settings.model == "gru" else train_encoder
    return trainer(run, settings, corpus.acts, texts, train, validation)


@torch.no_grad()
def evaluate_acts(run: Run, corpus: Corpus, model: ActClassifier) -> tuple[dict[str, Any], dict[str, Any]]:
    train, validation, test = labelled_splits(corpus, model.settings, TRAIN, VALIDATION, TEST)
    gold = test.labels.gold
    with run.hardware.autocast():
        if isinstance(model, EncoderClassifier) and len(validation.rows):
            run.announce("Weighing the transformer and the n-grams on the validation split")
            choose_blend(run, model, validation)
        run.announce("Scoring the test split")
        predicted = model.decode(test.dialogues, test.rows)
    used = np.bincount(gold[train.rows])
    metrics, details = score_acts(model.acts, gold[test.rows], predicted, int(used.argmax()))
    metrics["rater_agreement"] = test.labels.agreement(test.rows)
    if not len(test.rows):
        metrics["reason"] = "No utterance in the test split has an act label."
    elif metrics["rater_agreement"] is None:
        metrics["reason"] = "The raters' agreement is undefined, as no test utterance has two labels."
    if len(train.rows) < FEW_LABELS or np.count_nonzero(used) < 2:
        details["caution"] = (
            f"It learnt from only {len(train.rows)} labelled utterances, of {np.count_nonzero(used)} different acts. "
            "Label a few thousand before relying on its tags."
        )
        run.log(details["caution"])
    return metrics, details


def choose_blend(run: Run, model: EncoderClassifier, validation: Labelled) -> None:
    opinions = np.concatenate([model.opinions(validation.dialogues, rows) for rows in chunks(validation.rows)])
    shares, gold = validation.labels.shares(validation.rows), validation.labels.gold[validation.rows]
    # The training labels are many more, so they say better how common each act is. Without this, a validation split
    # that happens to hold more of the rare acts would always ask for rare acts to be favoured.
    mix = np.exp(-model.rarity.cpu().numpy()) / np.maximum(np.bincount(gold, minlength=len(model.acts)), 1)
    for view, name in ((PAST, "Past only"), (BOTH, "With replies")):
        weights = fit_blend(opinions[:, view, :, :2], shares, np.array([0.5, 0.5]))
        candidates = [np.append(weights, rarity) for rarity in RARITY_WEIGHTS]
        tables = [confusion(gold, (opinions[:, view] @ blend).argmax(axis=1), len(model.acts)) for blend in candidates]
        tables = [table * mix[:, None] for table in tables]
        merits = np.array([(accuracy(table) or 0) + (macro_f1(table) or 0) for table in tables])
        # Favouring rare acts trades accuracy for macro-F1, so it must gain more than chance would.
        merits[0] += 0.5 / np.sqrt(len(gold))
        blend, table = candidates[merits.argmax()], tables[merits.argmax()]
        model.blend[view] = torch.from_numpy(blend)
        run.log(
            f"{name}: weights {blend.round(2)} for the transformer, the n-grams and rarity give accuracy "
            f"{accuracy(table):.4f} and macro-F1 {macro_f1(table):.4f} on validation, at the train split's mix of acts"
        )


def rebuild_acts(folder: Path, saved: SavedModel, settings: ActSettings, tokenizer: Tokenizer) -> ActClassifier:
    if settings.model == "gru":
        return GruClassifier(settings, tokenizer, saved.acts)
    return EncoderClassifier(settings, tokenizer, saved.acts, saved_backbone(folder))
