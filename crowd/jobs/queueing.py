"""What an admin can ask of jobs: queue, cancel and resume."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models.functions import Now

from crowd.actions.log import Subject, record
from crowd.jobs.attempts import end_jobs
from crowd.jobs.bases import choose_base, with_moved_threshold
from crowd.jobs.checkpoints import stored_checkpoints
from crowd.jobs.messages import send_job
from crowd.jobs.models import ACTIVE, STOPPED, TAG, Job, TrainedModel
from crowd.jobs.routing import queue_of, training_advice
from crowd.projects.models import Project
from crowd.storage.files import remove_on_commit
from dialoguegraph.errors import Refused
from dialoguegraph.recipes import need_of, resolve_settings


def queue_training(
    project: Project,
    recipe: str,
    preset: str,
    overrides: Mapping[str, Any],
    snapshot_name: str = "",
    builds_on: str = "",
) -> Job:
    """Check the choices and queue a job. It takes a snapshot and a model to build on when it starts, if not given."""
    settings = resolve_settings(recipe, preset, overrides, project.language)
    need = need_of(recipe, settings)
    base = choose_base(project, recipe, need, preset, builds_on)
    snapshot = project.snapshots.filter(name=snapshot_name).first()
    if snapshot is None:
        if snapshot_name:
            raise Refused(f"{project.slug} has no snapshot called {snapshot_name}.", field="snapshot")
        require_utterances(project)
        if "acts" in (recipe, base is None and need) and not project.judgments.counted().exists():
            raise Refused("An act classifier learns from labels, and there are none yet. Collect or import some first.")
    checked = {name: getattr(settings, name) for name in overrides}
    fields = {"recipe": recipe, "preset": preset, "snapshot": snapshot}
    if need and not builds_on:
        # A job ahead in the queue may yet train a later model than `base`.
        return queue_job(project, **fields, settings=checked, chooses_base=True)
    return queue_job(project, **fields, settings=with_moved_threshold(checked, base), builds_on=base)


def queue_tagging(project: Project, model: TrainedModel) -> Job:
    """Queue the labelling of every utterance, or go on with an unfinished one that still covers them all."""
    if model.recipe != "acts":
        raise Refused(f"{model.name} is not an act classifier, so it cannot tag.", field="model")
    require_utterances(project)
    last = project.jobs.filter(recipe=TAG, model=model).order_by("pk").last()
    if last is None or last.state == Job.State.DONE or not covers_project(last):
        return queue_job(project, recipe=TAG, model=model)
    return last if last.is_active else resume_job(last)


def covers_project(job: Job) -> bool:
    newer = job.project.utterances.filter(created_at__gt=job.created_at)
    return job.snapshot is None or not newer.exists()


def require_utterances(project: Project) -> None:
    if not project.utterances.live().exists():
        raise Refused("This project has no utterances yet. Collect or import some dialogues first.")


def queue_job(project: Project, **fields: Any) -> Job:
    if advice := training_advice():
        raise Refused(advice)
    job = Job.objects.create(project=project, **fields)
    record(project, Subject.MODELS, f"Queued job {job.pk}: {' '.join(filter(None, [job.recipe, job.preset]))}.")
    return announce(job)


def announce(job: Job) -> Job:
    # After the commit, or a quick worker would find no row.
    transaction.on_commit(lambda: send_job(job.pk, queue_of(job)))
    return job


def cancel_job(job: Job) -> Job:
    """Its runner sees the change at the next heartbeat and ends the subprocess. Checkpoints are kept."""
    cancelled = end_jobs(Job.objects.filter(pk=job.pk, state__in=ACTIVE), Job.State.CANCELLED)
    job.refresh_from_db()
    if not cancelled and job.state != Job.State.CANCELLED:
        raise Refused(f"Job {job.pk} has already ended, so there is nothing to cancel.")
    if cancelled:
        record(job.project, Subject.MODELS, f"Cancelled job {job.pk}.")
    return job


def resume_job(job: Job) -> Job:
    """Put a cancelled or failed job at the back of the queue. It goes on from its last checkpoint."""
    if job.is_tagging and job.model is None:
        raise Refused("The model that this job tagged with has been deleted.")
    resumed = Job.objects.filter(pk=job.pk, state__in=STOPPED).update(
        state=Job.State.QUEUED, queued_at=Now(), finished_at=None, error="", crashes=0
    )
    job.refresh_from_db()
    if not resumed:
        raise Refused(f"Job {job.pk} is {job.state}. Only a cancelled or failed job can be resumed.")
    record(job.project, Subject.MODELS, f"Resumed job {job.pk}.")
    return announce(job)


@transaction.atomic
def delete_job(job: Job) -> None:
    """Forget a job that has ended, with its log and checkpoints. Its model stays."""
    deleted, _ = Job.objects.filter(pk=job.pk).exclude(state__in=ACTIVE).delete()
    if not deleted:
        raise Refused(f"Job {job.pk} has not ended. Cancel it first.")
    record(job.project, Subject.MODELS, f"Deleted job {job.pk}.")
    remove_on_commit(job.folder)
    remove_on_commit(stored_checkpoints(job))
