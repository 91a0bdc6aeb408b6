from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.urls import reverse

from crowd.jobs.bases import NEW
from crowd.jobs.figures import headline
from crowd.jobs.local_files import anchor_paths
from crowd.jobs.models import Job
from crowd.jobs.progress import metrics_of
from crowd.jobs.queueing import queue_training, resume_job
from crowd.jobs.routing import obstacle_of
from crowd.jobs.summaries import JobStatusSerializer
from crowd.jobs.waiting import wait_for_job
from crowd.management.base import ProjectCommand, Result
from crowd.projects.models import Project
from dialoguegraph.errors import Refused
from dialoguegraph.recipes import PRESETS, RECIPES, parse_overrides


class Command(ProjectCommand):
    help = "Queue a training job. With --wait, see it through, and run it here if no worker can."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("recipe", help=", ".join(RECIPES))
        parser.add_argument("--preset", help=f"{', '.join(PRESETS)}; the default is cpu")
        parser.add_argument("--set", nargs="+", action="extend", default=[], metavar="KEY=VALUE", dest="assignments")
        parser.add_argument("--snapshot", default="", metavar="NAME", help="train on this snapshot, not on a new one")
        parser.add_argument(
            "--with",
            default="",
            metavar="MODEL",
            dest="builds_on",
            help=f"the topic or acts model that a generator builds on, or '{NEW}'",
        )
        parser.add_argument("--resume", type=int, metavar="JOB", help="go on with a job that did not finish")
        parser.add_argument("--wait", action="store_true", help="return when the job has ended; Ctrl-C cancels it")

    def run(self, project: Project, recipe: str, wait: bool, **options: Any) -> Result:
        job = new_job(project, recipe, options) if options["resume"] is None else old_job(project, recipe, options)
        if wait:
            wait_for_job(job)
        return Result(JobStatusSerializer(job).data, outcome(job) if wait else prospect(job))


def new_job(project: Project, recipe: str, options: dict[str, Any]) -> Job:
    overrides = anchor_paths(parse_overrides(options["assignments"]))
    return queue_training(
        project, recipe, options["preset"] or "cpu", overrides, options["snapshot"], options["builds_on"]
    )


def old_job(project: Project, recipe: str, options: dict[str, Any]) -> Job:
    if options["preset"] or options["assignments"] or options["snapshot"] or options["builds_on"]:
        raise Refused("A resumed job keeps its preset, settings and snapshot. Leave them out, or start a new job.")
    job = project.jobs.filter(pk=options["resume"], recipe=recipe).first()
    if job is None:
        raise Refused(f"{project.slug} has no {recipe} job {options['resume']}.")
    return job if job.is_active else resume_job(job)


def outcome(job: Job) -> str:
    metrics = metrics_of(job) or {}
    lines = [f"Job {job.pk} trained the model {job.model and job.model.name}. On the test split:"]
    lines += [f"  {figure.title:<28}{figure.text}" for figure in headline(job.recipe, metrics)]
    notes = [metrics.get("reason"), job.model.info["details"].get("caution") if job.model else None]
    return "\n".join([*lines, *filter(None, notes)])


def prospect(job: Job) -> str:
    text = f"Job {job.pk} is {job.state}: {settings.PUBLIC_URL}{reverse('job', args=[job.project.slug, job.pk])}"
    if obstacle := obstacle_of(job):
        text += f"\n{obstacle.message}\n  {obstacle.command}"
    return text
