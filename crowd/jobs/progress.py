"""A job's progress and the end of its log, on their way from its folder to its row and back."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from crowd.jobs.models import Job
from dialoguegraph.recipes import Progress, Stage

LOG_TAIL_BYTES = 16_000


def pack_progress(progress: Progress) -> dict[str, Any]:
    # A list, as PostgreSQL does not keep the order of an object's keys.
    return {**asdict(progress), "stages": [asdict(stage) for stage in progress.stages.values()]}


def progress_of(job: Job) -> Progress:
    stages = {stage["name"]: Stage(**stage) for stage in job.progress.get("stages", [])}
    return Progress(**{**job.progress, "stages": stages})


def metrics_of(job: Job) -> dict[str, Any] | None:
    """As the job measured them, whatever has happened to its model since."""
    return progress_of(job).metrics if job.state == Job.State.DONE else None


def steps_taken(progress: Progress) -> int:
    return sum(stage.step for stage in progress.stages.values())


def steps_planned(progress: Progress) -> int:
    return sum(stage.steps for stage in progress.stages.values())


def read_tail(path: Path) -> str:
    """The last whole lines of a log."""
    if not path.exists():
        return ""
    with path.open("rb") as log:
        if log.seek(max(0, log.seek(0, os.SEEK_END) - LOG_TAIL_BYTES)):
            log.readline()
        return log.read(LOG_TAIL_BYTES).decode(errors="replace").replace("\0", "")
