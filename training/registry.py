"""The code behind each recipe that `dialoguegraph.recipes` describes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dialoguegraph.corpus import Corpus
from training.acts.recipe import evaluate_acts, rebuild_acts, train_acts
from training.dagm.recipe import evaluate_dagm, rebuild_dagm, train_dagm
from training.engine.run import Run
from training.model import Model
from training.plato.recipe import evaluate_plato, rebuild_plato, train_plato
from training.topic.recipe import evaluate_topic, rebuild_topic, train_topic


@dataclass(frozen=True)
class Implementation:
    """Where a recipe needs another model, `train` and `rebuild` get it as their last argument."""

    train: Callable[..., Model]
    """From a run, a corpus and settings. It runs in every process, and calls `fit` once for each stage."""
    evaluate: Callable[[Run, Corpus, Any], tuple[dict[str, Any], dict[str, Any]]]
    """Runs in the leading process. It settles what is chosen on validation data, and returns metrics and details."""
    rebuild: Callable[..., Model]
    """From a folder, its description, settings and a tokenizer to the model's modules, ready for its weights."""


IMPLEMENTATIONS = {
    "acts": Implementation(train_acts, evaluate_acts, rebuild_acts),
    "topic": Implementation(train_topic, evaluate_topic, rebuild_topic),
    "plato": Implementation(train_plato, evaluate_plato, rebuild_plato),
    "dagm": Implementation(train_dagm, evaluate_dagm, rebuild_dagm),
}
