"""Seeing a job through from a terminal, with or without a worker."""

import threading
import time
from contextlib import suppress

from django.conf import settings
from tqdm import tqdm

from crowd.jobs.attempts import requeue_crashed, silent_jobs
from crowd.jobs.devices import local_devices
from crowd.jobs.models import Job
from crowd.jobs.process import require_training_libraries
from crowd.jobs.progress import progress_of, steps_planned, steps_taken
from crowd.jobs.queueing import cancel_job
from crowd.jobs.repeating import repeating
from crowd.jobs.routing import lacks_worker
from crowd.jobs.running import run_job
from dialoguegraph.errors import Refused

POLL_SECONDS = 0.3


def wait_for_job(job: Job) -> Job:
    """Return the job once it is done, running it here if no worker can. Ctrl-C cancels it."""
    try:
        with tqdm(unit="step", disable=None, leave=False) as bar, repeating(lambda: draw(bar, job.pk), 1):
            while job.is_active:
                if lacks_worker(job):
                    run_here(job)
                time.sleep(POLL_SECONDS)
                job.refresh_from_db()
    except KeyboardInterrupt:
        with suppress(Refused):
            cancel_job(job)
    if job.state == Job.State.FAILED:
        log = job.log_file if job.log_file.exists() else "on the job's page."
        raise Refused(f"Job {job.pk} failed. {job.error}\nIts log is {log}")
    if job.state == Job.State.CANCELLED:
        raise Refused(f"Job {job.pk} was cancelled. To go on from its last checkpoint: {resume_command(job)}")
    return job


def run_here(job: Job) -> None:
    require_training_libraries()
    # With no worker there is no sweeper, and a dead job may still hold this machine's device.
    requeue_crashed(silent_jobs())
    run_job(job.pk, local_devices(), threading.Event())


def draw(bar: tqdm, job_id: int) -> None:
    job = Job.objects.defer("log").get(pk=job_id)
    progress = progress_of(job)
    bar.total = steps_planned(progress) or None
    bar.update(steps_taken(progress) - bar.n)
    bar.set_description("Waiting for a device" if job.state == Job.State.QUEUED else progress.activity or job.recipe)


def resume_command(job: Job) -> str:
    if job.is_tagging and job.model:
        return f"{settings.PROGRAM} tag {job.project.slug} --model {job.model.name}"
    return f"{settings.PROGRAM} train {job.project.slug} {job.recipe} --resume {job.pk} --wait"
