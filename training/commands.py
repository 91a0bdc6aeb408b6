"""The two things a run does: train a recipe, or tag a corpus."""

from collections.abc import Mapping
from dataclasses import asdict
from hashlib import file_digest, sha256
from pathlib import Path

import dialoguegraph
from dialoguegraph.errors import Refused
from dialoguegraph.recipes import (
    MODEL_FOLDER,
    WEIGHTS_FILE,
    SavedModel,
    Settings,
    read_model,
    resolve_settings,
)
from training.acts.tagging import tag_corpus
from training.engine.run import MACHINE_SETTINGS, open_run
from training.registry import IMPLEMENTATIONS
from training.saving import read_saved, write_saved


def train(recipe: str, data: Path, out: Path, preset: str, overrides: Mapping[str, str], language: str) -> None:
    """Leave a model in `out`, going on from whatever an earlier attempt left there."""
    corpus = dialoguegraph.load(data, language=language)
    settings = resolve_settings(recipe, preset, overrides, corpus.language)
    with open_run(out, settings, {"recipe": recipe, "data": fingerprint(data)}) as run:
        if not (out / MODEL_FOLDER).exists():
            implementation = IMPLEMENTATIONS[recipe]
            model = implementation.train(run, corpus, settings)
            if not run.leads:
                return
            metrics, details = implementation.evaluate(run, corpus, model)
            details |= {"device": run.hardware.name, "steps": run.steps_taken}
            description = SavedModel(
                recipe, preset, asdict(settings), corpus.language, model.acts, corpus.name, metrics, details
            )
            run.announce("Saving the model")
            write_saved(out / MODEL_FOLDER, model, description)
        run.finish(read_model(out / MODEL_FOLDER).metrics)


def tag(model: Path, data: Path, out: Path, overrides: Mapping[str, str], language: str) -> None:
    """Leave an act for every utterance in `out`, going on from whatever an earlier attempt left there."""
    if read_model(model).recipe != "acts":
        raise Refused("Only an act classifier can tag. Train one with the recipe acts.", field="model")
    if set(overrides) - set(MACHINE_SETTINGS):
        raise Refused(f"Tagging has only the settings {', '.join(MACHINE_SETTINGS)}.", field="settings")
    settings = Settings().changed(overrides)
    corpus = dialoguegraph.load(data, language=language)
    with open_run(out, settings, {"model": fingerprint(model / WEIGHTS_FILE), "data": fingerprint(data)}) as run:
        if run.leads:
            run.announce("Loading the model")
            tag_corpus(run, corpus, read_saved(model, settings.device))
            run.finish({"utterances": len(corpus)})


def fingerprint(path: Path) -> str:
    """A checksum of a file, or of the visible files in a folder."""
    if path.is_dir():
        return sha256("".join(fingerprint(file) for file in sorted(path.glob("[!.]*.*"))).encode()).hexdigest()
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
