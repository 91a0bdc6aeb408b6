"""Which workers a job goes to, and what to tell the admin while it waits."""

from dataclasses import dataclass

from django.conf import settings
from django.db.models import Q, QuerySet

from crowd.jobs.attempts import silent_jobs
from crowd.jobs.devices import offered_devices
from crowd.jobs.messages import broker_answers
from crowd.jobs.models import Job, Queue
from crowd.jobs.process import installation_advice

GPU_PRESET = "gpu"


@dataclass(frozen=True)
class Obstacle:
    """Why nothing will take a job, and the command that mends it."""

    message: str
    command: str


NO_BROKER = Obstacle(
    "The broker that hands out jobs is not running, so no worker can take this one. "
    "Start a worker, which brings the built-in broker with it. If you set BROKER_URL, start that server first.",
    f"{settings.PROGRAM} worker",
)
NO_WORKER = Obstacle("No worker is running, so nothing can take this job. Start one.", f"{settings.PROGRAM} worker")
NO_GPU = Obstacle(
    "This preset needs a worker with a GPU, and none is running. Start one on a machine that has a GPU.",
    f"{settings.PROGRAM} worker --queue gpu",
)


def training_advice() -> str:
    """What to install before any job can run. A worker elsewhere may have the libraries that this machine lacks."""
    advice = installation_advice()
    return "" if advice and offered_devices().exists() else advice


def gpu_is_offered() -> bool:
    return offered_devices().filter(queue=Queue.GPU).exists()


def queue_of(job: Job) -> Queue:
    """Decided anew at each sending, so that a waiting job follows the workers as they come and go."""
    return Queue.GPU if job.preset == GPU_PRESET or gpu_is_offered() else Queue.CPU


def line_of(queue: Queue) -> QuerySet[Job]:
    """The jobs that wait for this queue, first in line first."""
    waiting = Job.objects.filter(state=Job.State.QUEUED).order_by("queued_at", "pk")
    if gpu_is_offered():
        return waiting if queue == Queue.GPU else waiting.none()
    return waiting.filter(Q(preset=GPU_PRESET) if queue == Queue.GPU else ~Q(preset=GPU_PRESET))


def place_of(job: Job) -> int | None:
    """1 for the job that starts next, counting every project's. None for one that is not waiting."""
    line = list(line_of(queue_of(job)).values_list("pk", flat=True)) if job.state == Job.State.QUEUED else []
    return line.index(job.pk) + 1 if job.pk in line else None


def lacks_worker(job: Job) -> bool:
    """Whether the job waits, or its runner has died, with no worker that could take it."""
    needs_one = job.state == Job.State.QUEUED or silent_jobs().filter(pk=job.pk).exists()
    return needs_one and not offered_devices().filter(queue=queue_of(job)).exists()


def obstacle_of(job: Job) -> Obstacle | None:
    if not job.is_active or not lacks_worker(job):
        return None
    if job.preset == GPU_PRESET:
        return NO_GPU
    return NO_WORKER if broker_answers() else NO_BROKER
