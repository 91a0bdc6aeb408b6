"""The shortest way to a first chat: one small generator, trained on whatever the project has."""

from crowd.jobs.models import ACTIVE, Job
from crowd.jobs.queueing import queue_training
from crowd.projects.models import Project
from dialoguegraph.chat import GENERATORS


def latest_generator_job(project: Project) -> Job | None:
    """The one that is under way, or else the last, if that came to nothing."""
    jobs = project.jobs.filter(recipe__in=GENERATORS).order_by("-pk")
    return jobs.filter(state__in=ACTIVE).last() or jobs.exclude(state=Job.State.DONE).first()


def train_first_model(project: Project) -> Job:
    """A second click queues nothing more."""
    job = latest_generator_job(project)
    return job if job and job.is_active else queue_training(project, "plato", "tiny", {})
