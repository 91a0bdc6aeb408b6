"""The recipe `dagm`."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from tokenizers import Tokenizer

from dialoguegraph.corpus import Corpus
from dialoguegraph.errors import Refused
from dialoguegraph.recipes import RECIPES, DagmSettings, SavedModel
from dialoguegraph.splits import TEST, TRAIN, VALIDATION
from training.acts.classifier import PAST, ActClassifier
from training.acts.tagging import tag_rows
from training.dagm import scoring, stages
from training.dagm.model import Dagm
from training.dagm.reinforce import hold_relevance
from training.dagm.selfplay import Arena, Talk
from training.dialogues import Dialogues, places
from training.engine.run import Run
from training.ranking.contrast import recall_at_1
from training.replies import (
    NONE_UNSEEN,
    TOO_FEW_TO_RANK,
    Replies,
    caution_about,
    learning_splits,
    openers_of,
    training_texts,
    unseen_replies,
)
from training.text.tokens import prepare_tokenizer

GENERATOR_TIME, POLICY_TIME, RELEVANCE_TIME, SELF_PLAY_TIME = 0.6, 0.05, 0.1, 0.25
# A time budget holds for a corpus of any size only if tagging is bounded too.
MOST_REPLIES = 150_000
CHECKED_DIALOGUES = 200
FEW_OF_AN_ACT = 200


def find_acts(run: Run, corpus: Corpus, model: Dagm, rows: np.ndarray) -> np.ndarray:
    """By row: people's label where there is one. Otherwise, for `rows` and above, the classifier's tag."""
    if not model.acts:
        return np.full(len(corpus), -1)
    labels = corpus.utterances["act"]
    acts = places(labels, pa.array(model.acts, pa.string())).astype(np.int64)
    if stray := labels.filter(acts < 0).drop_null():
        raise Refused(f"The classifier does not know the act '{stray[0]}'. Train one on this corpus's labels.")
    dialogues = Dialogues.from_corpus(corpus)
    rows = dialogues.with_ancestors(rows)
    if len(rows := rows[acts[rows] < 0]):
        # From the past alone, as in a chat. A reply may also lie in another split.
        tag_rows(run, model.classifiers[0], dialogues, rows, acts, PAST)
    return acts


def prepare(run: Run, corpus: Corpus, model: Dagm, splits: list[Replies]) -> tuple[Replies, np.ndarray]:
    """The test replies, and the acts of all rows in use. A second call finds the tags of the first."""
    test = unseen_replies(corpus, model.settings.test_replies)
    return test, find_acts(run, corpus, model, np.concatenate([split.rows for split in (*splits, test)]))


def count_acts(model: Dagm, acts: np.ndarray) -> dict[str, int]:
    return dict(zip(model.acts, np.bincount(acts, minlength=len(model.acts)).tolist(), strict=True))


def list_counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{act} {count:,}" for act, count in counts.items())


def train_dagm(run: Run, corpus: Corpus, settings: DagmSettings, classifier: ActClassifier | None) -> Dagm:
    splits = learning_splits(corpus, settings, MOST_REPLIES)
    model = Dagm(settings, prepare_tokenizer(run, training_texts(corpus)), classifier).to(run.hardware.device)
    with run.processes.main_process_first():
        _, acts = prepare(run, corpus, model, splits)
    train = splits[0]
    run.log(f"The generator has {sum(weight.numel() for weight in model.network.parameters()):,} parameters")
    stages.train_generator(run, settings.share(GENERATOR_TIME), model, acts, *splits)
    stages.fix_repetition_test(run, model, train)
    if classifier:
        counts = count_acts(model, acts[train.rows])
        run.log(f"Training replies by act: {list_counts(counts)}")
        model.policy("sl").known.copy_(model.tensor(np.array(list(counts.values())) > 0))
        stages.train_policy(run, settings.share(POLICY_TIME), model, acts, *splits)
        stages.train_relevance(run, settings.share(RELEVANCE_TIME), model, *splits)
        rows = np.random.default_rng(settings.seed).permutation(np.unique(train.parents))
        openers = [Talk((train.dialogues.texts[row],), (int(acts[row]),)) for row in rows.tolist()]
        stages.train_by_self_play(run, settings.share(SELF_PLAY_TIME), model, openers)
        if settings.relevance_loss < 1 and run.leads:
            limit_relevance_loss(run, corpus, model.eval(), VALIDATION if len(splits[1]) else TRAIN)
    return model.eval()


@torch.no_grad()
def limit_relevance_loss(run: Run, corpus: Corpus, model: Dagm, split: str) -> None:
    run.announce("Checking what self-play cost in relevance")
    with run.hardware.autocast():
        openers = scoring.open_talks(
            model, openers_of(corpus, split, min(CHECKED_DIALOGUES, model.settings.test_dialogues))
        )
        share = hold_relevance(Arena(model), model.policy("sl"), model.policy("rl"), openers)
    run.log(f"The policy keeps {share:.0%} of what self-play changed")


@torch.no_grad()
def evaluate_dagm(run: Run, corpus: Corpus, model: Dagm) -> tuple[dict[str, Any], dict[str, Any]]:
    splits = learning_splits(corpus, model.settings, MOST_REPLIES)
    test, acts = prepare(run, corpus, model, splits)
    metrics: dict[str, Any] = dict.fromkeys(RECIPES["dagm"].metrics) | {"test_replies": len(test)}
    details: dict[str, Any] = caution_about(corpus, model.settings.steps)
    counts = count_acts(model, acts[splits[0].rows]) if model.acts else {}
    if rare := {act: count for act, count in counts.items() if count < FEW_OF_AN_ACT}:
        lack = f"Some acts had too few replies to be learnt ({list_counts(rare)}). Label more of them, or merge them."
        details["caution"] = f"{details.get('caution', '')} {lack}".strip()
    if not len(test):
        return metrics | {"reason": NONE_UNSEEN}, details
    run.announce("Scoring the test split")
    with run.hardware.autocast():
        chosen = scoring.choose_acts(model, "rl", test, acts) if model.acts else acts[test.rows]
        metrics["distinct_2"] = scoring.distinct_2(model, test, chosen, corpus.language)
        if not model.acts:
            return metrics | {"reason": "This is the S2SA baseline, which has no acts and no self-play."}, details
        control, details["control"] = scoring.score_control(model, test)
        metrics |= control | scoring.score_policy(model, splits[0], test, acts)
        metrics["recall_at_1"] = recall_at_1(model.relevance_logits, test)
        run.announce("Playing test dialogues with both policies")
        lengths, mixes = scoring.score_self_play(model, openers_of(corpus, TEST, model.settings.test_dialogues))
    for row in details["control"]:
        row |= {f"share_{name}": mix[model.acts.index(row["act"])] for name, mix in mixes.items()}
    if metrics["recall_at_1"] is None:
        metrics["reason"] = TOO_FEW_TO_RANK
    return metrics | lengths, details


def rebuild_dagm(
    folder: Path, saved: SavedModel, settings: DagmSettings, tokenizer: Tokenizer, classifier: ActClassifier | None
) -> Dagm:
    return Dagm(settings, tokenizer, classifier)
