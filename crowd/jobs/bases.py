"""Choosing the classifier or discriminator that a generator builds on."""

from crowd.jobs.models import TrainedModel
from crowd.projects.models import Project
from dialoguegraph.errors import Refused
from dialoguegraph.recipes import PRESETS, require_fit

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
