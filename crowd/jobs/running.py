"""Running a job from its claim to its end. A worker and a command that waits both come through `run_job`."""

import logging
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from typing import Any

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models.functions import Now

from crowd.exports.snapshots import take_snapshot
from crowd.hosting.disk import disk_warning
from crowd.hosting.locks import locked
from crowd.jobs.attempts import claim_job, end_jobs, own_row, requeue_crashed
from crowd.jobs.bases import take_latest_base
from crowd.jobs.catalogue import keep_trained_models
from crowd.jobs.checkpoints import (
    discard_checkpoints,
    load_checkpoints,
    publish_log,
    save_checkpoints,
    saving_checkpoints,
)
from crowd.jobs.devices import LocalDevice
from crowd.jobs.models import Job
from crowd.jobs.process import tethered
from crowd.jobs.progress import pack_progress, progress_of, read_tail, steps_taken
from crowd.jobs.repeating import repeating
from crowd.jobs.tagging import store_tags
from crowd.storage.copies import hold_copies
from crowd.storage.files import fetch_files
from dialoguegraph.errors import Refused
from dialoguegraph.recipes import append_event, read_progress

log = logging.getLogger(__name__)
HEARTBEAT_SECONDS = 1
LOCK_FILE = "attempt.lock"


def run_job(job_id: int, devices: list[LocalDevice], leaving: threading.Event) -> None:
    """Run the job on the first free device, if it is still queued. Setting `leaving` hands it back to the queue."""
    for device in devices:
        if not leaving.is_set() and (job := claim_job(job_id, device.name)):
            fields = {"job": job_id, "device": device.name}
            log.info("Job %s has started.", job_id, extra=fields)
            Attempt(job, device, leaving).run()
            log.info("Job %s has stopped.", job_id, extra=fields)
            return


class Overtaken(Exception):
    """The job was cancelled, or given to another worker, as its result was being stored."""


class Attempt:
    """One claim on a job. All that it writes to the row goes through `own_row`."""

    def __init__(self, job: Job, device: LocalDevice, leaving: threading.Event) -> None:
        self.job, self.device, self.leaving = job, device, leaving
        self.lost, self.beating = threading.Event(), threading.Lock()
        self.earlier_steps = steps_taken(progress_of(job))
        self.reported: dict[str, Any] = {}
        self.is_loaded = False
        self.folders = [job.folder, *(each.folder for each in (job.snapshot, job.builds_on, job.model) if each)]

    def run(self) -> None:
        try:
            self.job.folder.mkdir(parents=True, exist_ok=True)
            # The lock keeps out an earlier attempt that was taken for dead and has not yet noticed.
            with repeating(self.beat, HEARTBEAT_SECONDS), locked(self.job.folder / LOCK_FILE):
                load_checkpoints(self.job)
                self.is_loaded = True
                self.settle(self.work())
        except (InterfaceError, OperationalError):
            raise  # Not the job's fault: its row falls silent, and a sweeper queues it again.
        except Refused as refusal:
            self.fail(str(refusal))
        except OSError as error:
            self.fail(f"The job's files could not be read or written: {error}. Mend that, then resume the job.")
        except Exception as error:
            log.exception("Job %s failed", self.job.pk)
            self.fail(f"The job met an unexpected error, which the worker's output shows in full: {error!r}")

    def work(self) -> int | None:
        """The subprocess's exit status, or None if it was ended from here."""
        append_event(self.job.folder, {"event": "started", "device": ""})
        if self.job.chooses_base:
            take_latest_base(self.job)
            if self.job.builds_on:
                self.folders.append(self.job.builds_on.folder)
        if self.job.snapshot is None:
            self.announce("Taking a snapshot")
            self.job.snapshot = take_snapshot(self.job.project)
            self.folders.append(self.job.snapshot.folder)
            own_row(self.job).update(snapshot=self.job.snapshot)
        self.announce("Starting")
        environment = {"CUDA_VISIBLE_DEVICES": self.device.card} if self.device.card else {}
        with saving_checkpoints(self.job), tethered(command_of(self.job), self.job.log_file, environment) as process:
            # It would idle for hours, and be dead at the end if the database had restarted meanwhile.
            connection.close()
            while not self.lost.is_set() and not self.leaving.is_set():
                with suppress(subprocess.TimeoutExpired):
                    return process.wait(0.2)
        return None

    def settle(self, status: int | None) -> None:
        self.beat()
        if status != 0:
            save_checkpoints(self.job)
        if status is None:
            own_row(self.job).update(state=Job.State.QUEUED)
        elif status < 0:
            requeue_crashed(own_row(self.job))
        elif status > 0:
            stopped = f"Training stopped with exit status {status}. The end of the log shows why."
            # On a full disk, it could write its reason neither as an event nor to the log.
            self.fail(read_progress(self.job.folder).error or f"{stopped} {disk_warning()}".strip())
        else:
            self.finish()

    def finish(self) -> None:
        self.announce("Storing the result")
        publish_log(self.job)
        # The undoing ends before the commit: after a commit whose outcome is unknown, the files must stay.
        with suppress(Overtaken):
            with transaction.atomic(), ExitStack() as undo:
                if self.job.is_tagging:
                    store_tags(self.job)
                else:
                    keep_trained_models(self.job, undo)
                # The row is written last: until then the heartbeat goes on, and a cancel undoes all of this.
                own_row(self.job).update(model=self.job.model, builds_on=self.job.builds_on, saved={})
                if not end_jobs(own_row(self.job), Job.State.DONE):
                    raise Overtaken
            discard_checkpoints(self.job)

    def beat(self) -> None:
        # One at a time, or a slow beat could overwrite the final metrics with what it read earlier.
        with self.beating:
            hold_copies(self.folders)
            report = self.report() if self.is_loaded else {}
            if not own_row(self.job).update(heartbeat_at=Now(), **({} if report == self.reported else report)):
                self.lost.set()
            self.reported = report

    def report(self) -> dict[str, Any]:
        progress = read_progress(self.job.folder)
        report = {"progress": pack_progress(progress), "log": read_tail(self.job.log_file)}
        return {**report, "crashes": 0} if steps_taken(progress) > self.earlier_steps else report

    def announce(self, activity: str) -> None:
        append_event(self.job.folder, {"event": "working", "activity": activity})

    def fail(self, message: str) -> None:
        end_jobs(own_row(self.job), Job.State.FAILED, message)


def command_of(job: Job) -> list[str]:
    assert job.snapshot is not None
    data = fetch_files(job.snapshot)
    command = [sys.executable, "-m", "training", job.recipe, f"--data={data}", f"--out={job.folder}"]
    if job.builds_on:
        command.append(f"--with={fetch_files(job.builds_on)}")
    if not job.is_tagging:
        return [*command, f"--preset={job.preset}", *(f"--set={name}={value}" for name, value in job.settings.items())]
    if job.model is None:
        raise Refused("The model to tag with has been deleted.")
    return [*command, f"--model={fetch_files(job.model)}"]
