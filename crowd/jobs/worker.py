"""The Celery worker: one thread for each device, and a sweeper that makes up for lost messages and dead workers."""

import os
import socket
import threading
import warnings

from celery import signals
from celery.exceptions import SecurityWarning

from crowd.celery import app
from crowd.jobs.attempts import requeue_crashed, silent_jobs
from crowd.jobs.devices import LocalDevice, offer_devices, withdraw_devices
from crowd.jobs.messages import RUN_JOB, broker_answers, send_job
from crowd.jobs.models import Job, Queue
from crowd.jobs.repeating import repeating
from crowd.jobs.routing import line_of
from crowd.jobs.running import run_job
from crowd.storage.tidying import TIDY_SECONDS, tidy

SWEEP_SECONDS = 2


def run_worker(devices: list[LocalDevice], queue: Queue) -> None:
    """Take jobs until SIGTERM or Ctrl-C, which hands running ones back to the queue."""
    leaving = threading.Event()
    # Celery leaves the logs alone only if this signal has a receiver.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_shutting_down.connect(lambda **_: leaving.set(), weak=False)

    @app.task(name=RUN_JOB)
    def take(job_id: int) -> None:
        run_job(job_id, devices, leaving)

    # Celery's warning about root is about pickled messages, and this worker accepts only JSON.
    warnings.simplefilter("ignore", SecurityWarning)
    worker = app.Worker(
        hostname=f"{queue}-{os.getpid()}@{socket.gethostname()}",
        queues=[queue.value],
        concurrency=len(devices) or 1,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        quiet=True,
    )
    try:
        with repeating(lambda: sweep(devices, queue), SWEEP_SECONDS), repeating(tidy, TIDY_SECONDS):
            worker.start()
    finally:
        leaving.set()
        withdraw_devices(devices, queue)


def sweep(devices: list[LocalDevice], queue: Queue) -> None:
    """Queue the jobs of dead runners again, and send as many waiting jobs as this worker has idle devices."""
    requeue_crashed(silent_jobs())
    if not broker_answers():
        withdraw_devices(devices, queue)
        return
    offer_devices(devices, queue)
    busy = Job.objects.filter(state=Job.State.RUNNING, device__in=[device.name for device in devices]).count()
    for job_id in line_of(queue).values_list("pk", flat=True)[: len(devices) - busy]:
        send_job(job_id, queue)
