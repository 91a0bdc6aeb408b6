"""The recipes and their presets."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from dialoguegraph.errors import Refused
from dialoguegraph.recipes.generators import DagmSettings, PlatoSettings
from dialoguegraph.recipes.settings import SCRATCH, ActSettings, Settings, TopicSettings

PRESETS = {
    "tiny": "Seconds, with no download. For trying things out",
    "cpu": "Useful on a laptop, in a quarter of an hour for a classifier and under an hour for a generator",
    "gpu": "The best results on one card",
    "paper": "The paper's model and sizes",
}

# (English, any other language): an English vocabulary turns Japanese and Chinese into unknowns.
ENCODERS = {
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
REGULARISED: dict[str, Any] = {"dropout": 0.1, "validations": 12, "patience": 5}
FULL_SIZE: dict[str, Any] = REGULARISED | {"learning_rate": 3e-5}


@dataclass(frozen=True)
class Recipe:
    name: str
    title: str
    summary: str
    metrics: tuple[str, ...]
    """The headline metrics, most important first."""
    presets: Mapping[str, Settings]
    backbones: Mapping[str, tuple[str, str]] = field(default_factory=ENCODERS.copy)
    needs: str = ""
    """The recipe of a model that this one builds on and carries with it."""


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

FROM_SCRATCH = dict.fromkeys(PRESETS, (SCRATCH, SCRATCH))
TINY_GENERATOR: dict[str, Any] = TINY | {"max_tokens": 24, "batch_tokens": 512, "test_replies": 50}

PLATO = Recipe(
    name="plato",
    title="PLATO-JDS",
    summary="Chats by writing 20 candidates and ranking them, and notices changes of topic. It needs no labels.",
    metrics=("perplexity", "latents_used", "recall_at_1"),
    presets={
        "tiny": PlatoSettings(**TINY_GENERATOR, ranker="plato", context_tokens=64),
        "cpu": PlatoSettings(
            minutes=30,
            epochs=2,
            layers=3,
            ranker_replies=20_000,
            validations=4,
            width=192,
            vocabulary=6000,
            learning_rate=4e-3,
            patience=3,
        ),
        "gpu": PlatoSettings(
            **REGULARISED,
            learning_rate=3e-4,
            width=512,
            vocabulary=16_000,
            batch_tokens=4096,
            max_tokens=128,
            context_tokens=384,
            reply_tokens=64,
            epochs=6,
            pair_epochs=3,
            optimiser="adamw",
            encoder_rate=3e-5,
            ranker_epochs=3,
        ),
        "paper": PlatoSettings(
            **REGULARISED,
            learning_rate=1e-4,
            layout="paper",
            balance=0,
            ranker="plato",
            optimiser="paper",
            layers=24,
            width=1024,
            vocabulary=48_000,
            batch_tokens=2048,
            accumulation=4,
            max_tokens=128,
            context_tokens=384,
            reply_tokens=64,
            epochs=10,
            pair_epochs=10,
            ranker_epochs=3,
        ),
    },
    backbones=FROM_SCRATCH | {"gpu": ("HuggingFaceTB/SmolLM2-135M", SCRATCH)},
    needs="topic",
)

DAGM = Recipe(
    name="dagm",
    title="DAGM",
    summary="Chats by choosing an act and then a reply with that act, and learns by self-play. It needs labels.",
    metrics=("act_match", "recall_at_1", "length_sl", "length_rl"),
    presets={
        "tiny": DagmSettings(
            **TINY_GENERATOR, embedding=32, reply_tokens=16, updates=3, dialogues=2, rollouts=1, test_dialogues=20
        ),
        "cpu": DagmSettings(
            minutes=40, epochs=2, width=192, vocabulary=6000, max_tokens=32, learning_rate=3e-3, patience=3
        ),
        "gpu": DagmSettings(
            **REGULARISED,
            learning_rate=1e-3,
            epochs=15,
            width=512,
            embedding=256,
            vocabulary=16_000,
            batch_tokens=2048,
            beam=10,
            updates=300,
            dialogues=60,
            rollouts=4,
        ),
        "paper": DagmSettings(
            optimiser="paper",
            learning_rate=1.0,
            policy_rate=0.05,
            epochs=20,
            validations=20,
            patience=2,
            width=1024,
            embedding=620,
            vocabulary=30_000,
            batch_tokens=2048,
            beam=20,
            guidance=0,
            contrast=0,
            relevance_loss=1,
            dialogues=60,
            states=20,
            updates=300,
            rollouts=10,
        ),
    },
    backbones=FROM_SCRATCH,
    needs="acts",
)

USUAL_RATES = {"acts": 1e-4, "dagm": 1e-3}
RECIPES = {recipe.name: recipe for recipe in (ACTS, TOPIC, PLATO, DAGM)}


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
    if unused := [name for name in settings.unused if name in overrides]:
        raise Refused(f"{RECIPES[recipe].title} takes no {unused[0]}.", field="settings")
    if "learning_rate" not in overrides and uses_adadelta(settings) != uses_adadelta(presets[preset]):
        settings = settings.changed({"learning_rate": 1.0 if uses_adadelta(settings) else USUAL_RATES[recipe]})
    foreign = language.partition("-")[0] != "en"
    settings = settings.changed({"backbone": settings.backbone or RECIPES[recipe].backbones[preset][foreign]})
    if isinstance(settings, PlatoSettings):
        return settings.changed({"encoder": settings.encoder or ENCODERS[preset][foreign]})
    return settings


def uses_adadelta(settings: Settings) -> bool:
    """Its rate is about a thousand times AdamW's, so a preset's rate would ruin a run that switches between them."""
    return getattr(settings, "model", "") == "gru" or (
        isinstance(settings, DagmSettings) and settings.optimiser == "paper"
    )


def need_of(recipe: str, settings: Settings) -> str:
    """The recipe of the model that a run builds on, if there is one."""
    return "" if isinstance(settings, DagmSettings) and settings.acts == "off" else RECIPES[recipe].needs


def require_fit(recipe: str, need: str, offered: str) -> None:
    if offered != need:
        wanted = f"a model of the recipe {need}, and this one is of {offered}" if need else "no other model"
        raise Refused(f"This {recipe} run builds on {wanted}.", field="builds_on")
