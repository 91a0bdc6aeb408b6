"""Who may run a job. Every change here is a conditional update, so a message that arrives twice does no harm."""

from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce, Now

from crowd.jobs.devices import SILENCE
from crowd.jobs.models import Job

MAX_CRASHES = 3
KEEPS_DYING = (
    f"The job was killed {MAX_CRASHES} times in a row without getting further. The usual cause is too little memory: "
    "close other programs and resume it, or start one with a smaller preset or batch."
)


def claim_job(job_id: int, device: str) -> Job | None:
    """Begin a new attempt, unless the job is no longer queued or the device is busy."""
    try:
        with transaction.atomic():
            claimed = Job.objects.filter(pk=job_id, state=Job.State.QUEUED).update(
                state=Job.State.RUNNING,
                attempt=F("attempt") + 1,
                device=device,
                started_at=Coalesce("started_at", Now()),
                heartbeat_at=Now(),
            )
            # Read while the update's lock is held, so that the attempt number is this claim's.
            return Job.objects.get(pk=job_id) if claimed else None
    except IntegrityError:
        return None


def own_row(job: Job) -> QuerySet[Job]:
    """The job's row for as long as this attempt holds it: empty once it is cancelled or given to another."""
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempt=job.attempt)


def end_jobs(jobs: QuerySet[Job], state: Job.State, error: str = "") -> int:
    return jobs.update(state=state, error=error, finished_at=Now())


def requeue_crashed(jobs: QuerySet[Job]) -> None:
    """Let running jobs that were killed go on from their checkpoints, but not for ever."""
    end_jobs(jobs.filter(crashes__gte=MAX_CRASHES - 1), Job.State.FAILED, KEEPS_DYING)
    jobs.update(state=Job.State.QUEUED, crashes=F("crashes") + 1)


def silent_jobs() -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.RUNNING, heartbeat_at__lt=Now() - SILENCE)
