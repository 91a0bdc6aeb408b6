"""The two things a run does: train a recipe, or tag a corpus."""

from collections.abc import Mapping
from dataclasses import asdict
from hashlib import file_digest, sha256
from pathlib import Path

import torch

import dialoguegraph
from dialoguegraph.corpus import Corpus
from dialoguegraph.errors import Refused
from dialoguegraph.recipes import (
    MODEL_FOLDER,
    RECIPES,
    WEIGHTS_FILE,
    SavedModel,
    Settings,
    need_of,
    read_model,
    require_fit,
    resolve_settings,
)
from training.acts.tagging import tag_corpus
from training.engine.run import MACHINE_SETTINGS, Run, open_run
from training.failures import TooLittleData
from training.registry import IMPLEMENTATIONS
from training.saving import read_saved, write_saved


def train(
    recipe: str,
    data: Path,
    out: Path,
    preset: str,
    overrides: Mapping[str, str],
    language: str,
    needed: Path | None = None,
) -> None:
    """Leave a model in `out`, going on from whatever an earlier attempt left there.

    `needed` is the model to build on. If the recipe needs one and none is given, it is trained first.
    """
    corpus = dialoguegraph.load(data, language=language)
    settings = resolve_settings(recipe, preset, overrides, corpus.language)
    need, inputs = need_of(recipe, settings), {"recipe": recipe, "data": fingerprint(data)}
    if needed:
        require_fit(recipe, need, read_model(needed).recipe)
        inputs["the model it builds on"] = fingerprint(needed / WEIGHTS_FILE)
    with open_run(out, settings, inputs) as run:
        if not (out / MODEL_FOLDER).exists():
            if need and not needed:
                needed = train_first(run, corpus, need, preset)
            produce(run, corpus, recipe, preset, out / MODEL_FOLDER, needed)
        if run.leads:
            run.finish(read_model(out / MODEL_FOLDER).metrics)


def train_first(run: Run, corpus: Corpus, recipe: str, preset: str) -> Path | None:
    """Train the model that a run builds on, with the same preset. None if a discriminator has too little data."""
    inherited = {name: getattr(run.settings, name) for name in (*MACHINE_SETTINGS, "seed")}
    inherited["backbone"] = getattr(run.settings, "encoder", "")
    part = run.part(recipe, resolve_settings(recipe, preset, inherited, corpus.language))
    folder = part.checkpoints / MODEL_FOLDER
    try:
        if not folder.exists():
            produce(part, corpus, recipe, preset, folder)
    except TooLittleData:
        return None
    run.processes.wait_for_everyone()
    return folder


def produce(run: Run, corpus: Corpus, recipe: str, preset: str, folder: Path, needed: Path | None = None) -> None:
    implementation, settings = IMPLEMENTATIONS[recipe], run.settings
    helpers = [needed and read_saved(needed, run.hardware.device.type)] if RECIPES[recipe].needs else []
    torch.manual_seed(settings.seed)
    run.steps_taken = {}
    model = implementation.train(run, corpus, settings, *helpers)
    if run.leads:
        metrics, details = implementation.evaluate(run, corpus, model)
        details |= {"device": run.hardware.name, "steps": run.steps_taken}
        description = SavedModel(
            recipe, preset, asdict(settings), corpus.language, model.acts, corpus.name, metrics, details
        )
        run.announce("Saving the model")
        write_saved(folder, model, description, needed)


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
