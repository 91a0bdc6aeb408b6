"""Choosing the classifier or discriminator that a generator builds on."""

from typing import Any

from crowd.jobs.attempts import own_row
from crowd.jobs.models import Job, TrainedModel
from crowd.projects.models import Project
from dialoguegraph.errors import Refused
from dialoguegraph.recipes import PRESETS, RECIPES, require_fit

NEW = "new"
# A model from a trial must not slip unasked into a job that takes hours.
SUITING_PRESETS = {"tiny": list(PRESETS), "cpu": ["cpu", "gpu"], "gpu": ["gpu"], "paper": ["paper"]}


def choose_base(project: Project, recipe: str, need: str, preset: str, name: str) -> TrainedModel | None:
    """The named model, or else the project's latest that suits the preset. None has the job train one."""
    if name == NEW:
        return None
    if not name:
        return (
            project.trained_models.filter(recipe=need, info__preset__in=SUITING_PRESETS[preset]).order_by("pk").last()
        )
    if (model := project.trained_models.filter(name=name).first()) is None:
        raise Refused(f"{project.slug} has no model called '{name}'.", field="builds_on")
    require_fit(recipe, need, model.recipe)
    return model


def take_latest_base(job: Job) -> None:
    """Make the choice that the admin left open. It is made once, since checkpoints fit only the model they began on."""
    job.builds_on = choose_base(job.project, job.recipe, RECIPES[job.recipe].needs, job.preset, "")
    job.settings, job.chooses_base = with_moved_threshold(job.settings, job.builds_on), False
    own_row(job).update(builds_on=job.builds_on, settings=job.settings, chooses_base=False)


def with_moved_threshold(settings: dict[str, Any], base: TrainedModel | None) -> dict[str, Any]:
    """A job's settings with the threshold that the admin gave its discriminator, unless they have their own."""
    if base is None or base.threshold is None:
        return settings
    # A setting of 0 would mean the threshold from training.
    return {"threshold": base.threshold or 1e-9, **settings}
