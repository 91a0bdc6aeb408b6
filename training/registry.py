"""The code behind each recipe that `dialoguegraph.recipes` describes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from dialoguegraph.corpus import Corpus
from dialoguegraph.recipes import SavedModel
from training.acts.recipe import evaluate_acts, rebuild_acts, train_acts
from training.engine.run import Run
from training.model import Model
from training.topic.recipe import evaluate_topic, rebuild_topic, train_topic


@dataclass(frozen=True)
class Implementation:
    train: Callable[[Run, Corpus, Any], Model]
    """Runs in every process, and calls `fit` once for each stage."""
    evaluate: Callable[[Run, Corpus, Any], tuple[dict[str, Any], dict[str, Any]]]
    """Runs in the leading process. It settles what is chosen on validation data, and returns metrics and details."""
    rebuild: Callable[[Path, SavedModel, Any, Tokenizer], Model]
    """Makes the saved model's modules, ready for its weights."""


IMPLEMENTATIONS = {
    "acts": Implementation(train_acts, evaluate_acts, rebuild_acts),
    "topic": Implementation(train_topic, evaluate_topic, rebuild_topic),
}
