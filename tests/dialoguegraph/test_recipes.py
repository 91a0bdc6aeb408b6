from dataclasses import asdict, replace

import pytest

from dialoguegraph.errors import Refused
from dialoguegraph.recipes import (
    PRESETS,
    RECIPES,
    WEIGHTS_FILE,
    Progress,
    SavedModel,
    Stage,
    append_event,
    parse_overrides,
    read_model,
    read_progress,
    resolve_settings,
    write_model,
)


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_passes_its_own_checks(recipe, preset):
    settings = resolve_settings(recipe, preset, {}, "ja")
    assert settings.changed(asdict(settings)) == settings


def test_backbone_follows_the_language_unless_it_is_given():
    assert "multilingual" not in resolve_settings("acts", "cpu", {}, "en-GB").backbone
    assert "multilingual" in resolve_settings("acts", "cpu", {}, "zh").backbone
    assert resolve_settings("acts", "cpu", parse_overrides(["backbone=a=b"]), "zh").backbone == "a=b"


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("epochs", "KEY=VALUE"),
        ("epoch=2", "no setting 'epoch'"),
        ("epochs=1.5", "whole number from 1"),
        ("epochs=0", "whole number from 1"),
        ("learning_rate=nan", "learning_rate must be a number"),
        ("device=tpu", "one of auto, cpu, cuda"),
        ("backbone=a\0b", "plain text"),
    ],
)
def test_bad_setting_is_refused_by_name(assignment, message):
    with pytest.raises(Refused, match=message):
        resolve_settings("acts", "cpu", parse_overrides([assignment]), "en")


def test_resuming_voids_the_failure_and_the_steps_after_the_checkpoint(tmp_path):
    assert read_progress(tmp_path) == Progress()
    for event in [
        {"event": "planned", "stage": "one", "step": 0, "steps": 9},
        {"event": "stepped", "stage": "one", "step": 1, "means": {"loss": 2.0}, "seconds_left": 8},
        {"event": "stepped", "stage": "one", "step": 2, "means": {"loss": 1.0}, "seconds_left": 7},
        {"event": "failed", "message": "The disk is full."},
        {"event": "started", "device": "CPU"},
        {"event": "planned", "stage": "one", "step": 1, "steps": 9},
    ]:
        append_event(tmp_path, event)
    assert read_progress(tmp_path) == Progress("CPU", stages={"one": Stage("one", 9, 1, [(1, 2.0)])})


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 2}, "newer"), ({"acts": "ask"}, "no valid 'acts'"), ({"recipe": "other"}, "no recipe")],
)
def test_description_of_a_model_is_checked(tmp_path, change, message):
    (tmp_path / WEIGHTS_FILE).touch()
    model = SavedModel("acts", "tiny", {}, "en", ["ask"], "first", {}, {})
    write_model(tmp_path, model)
    assert read_model(tmp_path) == model
    write_model(tmp_path, replace(model, **change))
    with pytest.raises(Refused, match=message):
        read_model(tmp_path)


def test_changing_the_optimiser_brings_a_rate_that_suits_it():
    changes = [("acts", "cpu", {"model": "gru"}), ("dagm", "paper", {"optimiser": "adamw"})]
    changes.append(("dagm", "cpu", {"optimiser": "paper", "learning_rate": 0.5}))
    assert [resolve_settings(*change, "en").learning_rate for change in changes] == [1, 1e-3, 0.5]
