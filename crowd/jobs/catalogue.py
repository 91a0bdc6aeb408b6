"""The installation's models: keeping, finding, adjusting and deleting them."""

import shutil
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path

from django.db import transaction

from crowd.actions.changes import describe_changes
from crowd.actions.log import Subject, record
from crowd.jobs.models import ACTIVE, Job, TrainedModel
from crowd.storage.copies import size_of
from crowd.storage.files import publish, remove_on_commit, removed_on_failure
from crowd.studies.needs import require_unneeded
from dialoguegraph.errors import Refused
from dialoguegraph.recipes import MODEL_FOLDER, RECIPES, SavedModel, read_model


def keep_trained_models(job: Job, undo: ExitStack) -> None:
    """Set `job.model` to what it trained, and `job.builds_on` to a classifier or discriminator that it trained first.

    The files are copied, so that a crash here loses nothing. If `undo` ends with an error, the copies are removed.
    """
    folder, need = job.folder / MODEL_FOLDER, RECIPES[job.recipe].needs
    sources = {"builds_on": folder / need} if need and not job.builds_on and (folder / need).is_dir() else {}
    # All are published before any row is written, since a backup waits for that write's transaction.
    models = {role: _publish(job, source, undo) for role, source in {**sources, "model": folder}.items()}
    for role, model in models.items():
        model.name = free_name(f"{job.project.slug}-{model.recipe}-{job.pk}")
        model.save()
        setattr(job, role, model)


def _publish(job: Job, source: Path, undo: ExitStack) -> TrainedModel:
    saved = read_model(source)
    model = TrainedModel(project=job.project, recipe=saved.recipe, info=asdict(saved), size=size_of(source))
    undo.enter_context(removed_on_failure(model.folder))
    shutil.copytree(source, model.folder)
    # The copy would otherwise look as if nobody had used it since training wrote it.
    model.folder.touch()
    publish(model.folder)
    return model


def free_name(wanted: str) -> str:
    taken = set(TrainedModel.objects.filter(name__startswith=wanted).values_list("name", flat=True))
    names = [wanted, *(f"{wanted}-{number}" for number in range(2, len(taken) + 2))]
    return next(name for name in names if name not in taken)


def find_model(name: str) -> TrainedModel:
    if model := TrainedModel.objects.filter(name=name).first():
        return model
    known = ", ".join(TrainedModel.objects.order_by("-pk").values_list("name", flat=True)[:10])
    advice = f"The latest are: {known}." if known else "Train one first."
    raise Refused(f"There is no model '{name}'. {advice}", field="model")


def describe_model(model: TrainedModel) -> SavedModel:
    """Its description as it stands, with the admin's threshold and the test figures there."""
    saved = SavedModel(**model.info)
    if model.threshold is None:
        return saved
    unmeasured = {"precision": None, "recall": None}
    curve = saved.details.get("curve") or []
    point = min(curve, key=lambda point: abs(point["threshold"] - model.threshold), default=unmeasured)
    return replace(saved, metrics={**saved.metrics, **point, "threshold": model.threshold})


def move_threshold(model: TrainedModel, threshold: float | None) -> None:
    """Set a topic discriminator's threshold to the nearest hundredth. None goes back to the one from training."""
    if model.recipe != "topic":
        raise Refused("Only a topic discriminator has a threshold.", field="threshold")
    if threshold is not None and not 0 <= threshold <= 1:
        raise Refused("The threshold must be from 0 to 1.", field="threshold")
    # The curve is measured at hundredths, so the figures shown are exactly those of the threshold in force.
    model.threshold = None if threshold is None else round(threshold, 2)
    model.save(update_fields=["threshold"])
    record(model.project, Subject.MODELS, f"Changed {model.name}: {describe_changes({'threshold': model.threshold})}.")


@transaction.atomic
def delete_model(model: TrainedModel) -> None:
    """Delete a model with its files and its tags."""
    if job := model.jobs.filter(state__in=ACTIVE).first():
        raise Refused(f"Job {job.pk} is tagging with {model.name}. Cancel it first, or let it finish.")
    if job := model.dependants.exclude(state=Job.State.DONE).first():
        raise Refused(f"Job {job.pk} builds on {model.name}. Let it finish, or delete it first.")
    require_unneeded(model.name)
    remove_on_commit(model.folder)
    model.predictions.all().delete()
    model.delete()
    record(model.project, Subject.MODELS, f"Deleted the model {model.name}.")
