"""The settings of each recipe, with their meaning and their limits."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import Field, dataclass, field, fields, replace
from typing import Any, ClassVar, Self

from dialoguegraph.errors import Refused

SCRATCH = "scratch"
"""The backbone that is trained from nothing, on a vocabulary of the snapshot's own text."""


def setting(default: Any, meaning: str, low: float = 0, high: float = math.inf, choices: tuple[str, ...] = ()) -> Any:
    return field(default=default, metadata={"meaning": meaning, "low": low, "high": high, "choices": choices})


@dataclass(frozen=True)
class Settings:
    """What every recipe has."""

    unused: ClassVar[tuple[str, ...]] = ()
    """Those that mean nothing to this recipe, and that users can neither see nor set."""

    backbone: str = setting("", f"A Hugging Face name, a folder, or '{SCRATCH}'. Empty follows the language")
    epochs: int = setting(4, "Most passes over the training data", 1, 10_000)
    minutes: float = setting(0.0, "Time budget, turned into a step count at the start. 0 is no limit", 0, 1e6)
    steps: int = setting(0, "Optimiser steps in each stage. 0 follows from epochs and minutes", 0, 10**9)
    batch_tokens: int = setting(1024, "Tokens in a batch", 16, 10**6)
    accumulation: int = setting(1, "Batches in an optimiser step, shared among the processes", 1, 4096)
    learning_rate: float = setting(1e-4, "Peak learning rate", 1e-9, 10)
    dropout: float = setting(0.0, "Share of activations dropped in training", 0, 0.9)
    validations: int = setting(8, "Times the validation loss is measured", 1, 1000)
    patience: int = setting(0, "Validations without progress before going back to the best. 0 keeps the last", 0, 1000)
    max_tokens: int = setting(64, "Tokens read of one utterance", 4, 256)
    layers: int = setting(0, "Layers of the backbone that are kept. 0 keeps all, or builds 4 from scratch", 0, 128)
    width: int = setting(128, "Hidden size of a network trained from scratch", 8, 4096)
    vocabulary: int = setting(8000, "Most pieces in a vocabulary trained from scratch", 400, 256_000)
    device: str = setting("auto", "Where to train", choices=("auto", "cpu", "cuda"))
    precision: str = setting("auto", "'auto' is bf16 where the hardware has it", choices=("auto", "fp32", "bf16"))
    threads: int = setting(0, "CPU threads. 0 is one for each core", 0, 1024)
    seed: int = setting(0, "Seed of every random choice", 0, 2**31 - 1)

    def changed(self, overrides: Mapping[str, Any]) -> Self:
        """Return these settings with some replaced, given as values or as the text a user typed."""
        known = {entry.name: entry for entry in fields(self)}
        for name in overrides:
            if name not in known:
                raise Refused(f"There is no setting '{name}'. Choose from: {', '.join(known)}.", field="settings")
        return replace(self, **{name: read_value(known[name], value) for name, value in overrides.items()})

    def share(self, time: float, **changes: Any) -> Self:
        """The settings of one stage, which gets this share of the time budget."""
        return replace(self, minutes=self.minutes * time, **changes)


@dataclass(frozen=True)
class ClassifierSettings(Settings):
    ngrams: int = setting(3, "Longest n-gram of the sparse model that is blended in. 0 leaves it out", 0, 5)


@dataclass(frozen=True)
class ActSettings(ClassifierSettings):
    model: str = setting("encoder", "A transformer, or the DAGM paper's biGRUs", choices=("encoder", "gru"))
    vectors: str = setting("", "For 'gru': a word2vec text file. Empty learns vectors from the snapshot")


@dataclass(frozen=True)
class TopicSettings(ClassifierSettings):
    context: int = setting(3, "Earlier utterances that are read", 1, 7)
    threshold: float = setting(0.0, "Score below which the topic has changed. 0 chooses it from 'recall'", 0, 1)
    recall: float = setting(0.9, "Share of true validation replies that must keep their context", 0.01, 1)


def read_value(entry: Field[Any], given: Any) -> Any:
    text, limits = str(given).strip(), entry.metadata
    if entry.type is str:
        if limits["choices"] and text not in limits["choices"]:
            raise Refused(
                f"{entry.name} must be one of {', '.join(limits['choices'])}, not '{text}'.", field="settings"
            )
        if not text.isprintable():
            raise Refused(f"{entry.name} must be one line of plain text.", field="settings")
        return text
    kind = "a whole number" if entry.type is int else "a number"
    refusal = Refused(
        f"{entry.name} must be {kind} from {limits['low']:,} to {limits['high']:,}, not '{text}'.", field="settings"
    )
    try:
        number = int(text) if entry.type is int else float(text)
    except ValueError:
        raise refusal from None
    if not limits["low"] <= number <= limits["high"]:
        raise refusal
    return number


def parse_overrides(assignments: Iterable[str]) -> dict[str, str]:
    """Turn ["epochs=2", …] into {"epochs": "2", …}."""
    overrides = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise Refused(f"Write a setting as KEY=VALUE, not '{assignment}'.", field="settings")
        overrides[name.strip()] = value
    return overrides


def explain_settings(settings: Settings) -> list[dict[str, Any]]:
    """List each setting's name, value, meaning and choices, for a form or a table."""
    return [
        {
            "name": entry.name,
            "value": getattr(settings, entry.name),
            "meaning": entry.metadata["meaning"],
            "choices": list(entry.metadata["choices"]),
        }
        for entry in fields(settings)
        if entry.name not in settings.unused
    ]
