"""The recipes and their presets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dialoguegraph.errors import Refused
from dialoguegraph.recipes.settings import SCRATCH, ActSettings, Settings, TopicSettings

PRESETS = {
    "tiny": "Seconds, with no download. For trying things out",
    "cpu": "Useful on a laptop, in a quarter of an hour at most",
    "gpu": "The best results on one card",
    "paper": "The paper's model and sizes",
}

# (English, any other language): an English vocabulary turns Japanese and Chinese into unknowns.
BACKBONES = {
    "tiny": (SCRATCH, SCRATCH),
    "cpu": ("sentence-transformers/all-MiniLM-L6-v2", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
    "gpu": ("FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"),
    "paper": ("google-bert/bert-base-uncased", "google-bert/bert-base-multilingual-cased"),
}

TINY: dict[str, Any] = {
    "steps": 40,
    "validations": 4,
    "layers": 1,
    "width": 32,
    "vocabulary": 2000,
    "learning_rate": 3e-3,
    "precision": "fp32",
}
FULL_SIZE: dict[str, Any] = {"learning_rate": 3e-5, "dropout": 0.1, "validations": 12, "patience": 5}


@dataclass(frozen=True)
class Recipe:
    name: str
    title: str
    summary: str
    metrics: tuple[str, ...]
    """The headline metrics, most important first."""
    presets: Mapping[str, Settings]


ACTS = Recipe(
    name="acts",
    title="Act classifier",
    summary="Learns the annotators' labels, so that it can tag every other utterance.",
    metrics=("accuracy", "macro_f1"),
    presets={
        "tiny": ActSettings(**TINY),
        "cpu": ActSettings(minutes=13, epochs=3, batch_tokens=512),
        "gpu": ActSettings(**FULL_SIZE, epochs=5, batch_tokens=2048, max_tokens=128),
        "paper": ActSettings(
            model="gru",
            backbone=SCRATCH,
            width=200,
            vocabulary=30_000,
            ngrams=0,
            epochs=30,
            validations=30,
            patience=5,
            learning_rate=1.0,
        ),
    },
)

TOPIC = Recipe(
    name="topic",
    title="Topic discriminator",
    summary="Learns whether an utterance continues the dialogue or changes its topic. It needs no labels.",
    metrics=("auc", "threshold", "precision", "recall"),
    presets={
        "tiny": TopicSettings(**TINY, ngrams=2),
        "cpu": TopicSettings(minutes=6, epochs=2, ngrams=2),
        "gpu": TopicSettings(**FULL_SIZE, epochs=3, batch_tokens=4096, ngrams=2),
        "paper": TopicSettings(**FULL_SIZE, epochs=3, batch_tokens=2048, ngrams=0, context=1, threshold=0.61),
    },
)

RECIPES = {recipe.name: recipe for recipe in (ACTS, TOPIC)}


def find_recipe(name: str) -> Recipe:
    if name not in RECIPES:
        raise Refused(f"There is no recipe '{name}'. Choose from: {', '.join(RECIPES)}.", field="recipe")
    return RECIPES[name]


def resolve_settings(recipe: str, preset: str, overrides: Mapping[str, Any], language: str) -> Settings:
    """Check a user's choices, and return the complete settings of the run."""
    presets = find_recipe(recipe).presets
    if preset not in presets:
        raise Refused(f"There is no preset '{preset}'. Choose from: {', '.join(presets)}.", field="preset")
    settings = presets[preset].changed(overrides)
    english, multilingual = BACKBONES[preset]
    default = english if language.partition("-")[0] == "en" else multilingual
    return settings.changed({"backbone": settings.backbone or default})
