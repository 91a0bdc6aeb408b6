"""Carrying a job's folder through the shared storage, so that any worker can go on with it.

Each version of a file is stored under a name of its own, and the job's row lists the versions that belong together.
So a worker that dies halfway, or was taken for dead and still uploads, cannot spoil the last good set.
"""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

from django.conf import settings
from django.utils._os import safe_join

from crowd.jobs.models import Job
from crowd.jobs.repeating import repeating
from crowd.storage.copies import delete_path, files_in
from crowd.storage.files import bucket, is_shared, name_of, publish, remove
from dialoguegraph.errors import Unavailable

log = logging.getLogger(__name__)
SAVE_SECONDS = 10
# Holds the number of the last attempt that ran in this folder.
ATTEMPT_FILE = ".attempt"


def stored_checkpoints(job: Job) -> Path:
    """They are stored below this name. Nothing is ever there on disk."""
    return Path(settings.MEDIA_ROOT, "checkpoints", job.path)


def load_checkpoints(job: Job) -> None:
    """Bring the job's folder up to the stored set, unless the work here is that set's own or a later one."""
    if not is_shared():
        return
    mark = job.folder / ATTEMPT_FILE
    if job.saved and int((mark.exists() and mark.read_text()) or 0) < job.saved["attempt"]:
        _empty(job.folder)
        try:
            for name, version in job.saved["files"].items():
                bucket().download(_key(job, name, version), path := Path(safe_join(job.folder, name)))
                os.utime(path, ns=(version, version))
        except FileNotFoundError:
            # As after a restore: a backup holds no checkpoints. The job starts again.
            _empty(job.folder)
    mark.write_text(str(job.attempt))


@contextmanager
def saving_checkpoints(job: Job) -> Iterator[None]:
    with repeating(lambda: save_checkpoints(job), SAVE_SECONDS) if is_shared() else nullcontext():
        yield


def save_checkpoints(job: Job) -> None:
    """Store the files that have changed, then make them the job's set. Training goes on if the storage is down."""
    if not is_shared():
        return
    earlier = {_key(job, *file) for file in job.saved.get("files", {}).items()}
    try:
        versions = _upload_changes(job, earlier)
        if versions is None:
            return
        saved, current = {"attempt": job.attempt, "files": versions}, {_key(job, *file) for file in versions.items()}
        # Whatever its state, so that a cancelled job keeps its last steps.
        is_ours = Job.objects.filter(pk=job.pk, attempt=job.attempt).update(saved=saved)
        if is_ours:
            job.saved = saved
        for key in earlier - current if is_ours else current - earlier:
            bucket().delete(key)
    except Unavailable as error:
        log.warning("The checkpoints of job %s are only on this machine for now. %s", job.pk, error)


def publish_log(job: Job) -> None:
    for path in job.records:
        publish(path)


def discard_checkpoints(job: Job) -> None:
    """A finished job keeps only its log and events: the rest is several times the size of its model."""
    for path in set(job.folder.glob("*")) - set(job.records):
        delete_path(path)
    remove(stored_checkpoints(job))


def read_log(job: Job) -> bytes:
    """All of it that can be had on this machine, or else its end."""
    with suppress(FileNotFoundError):
        if not is_shared():
            return job.log_file.read_bytes()
        version = job.saved.get("files", {}).get(job.log_file.name)
        return bucket().read(_key(job, job.log_file.name, version) if version else name_of(job.log_file))
    return job.log.encode()


def _upload_changes(job: Job, stored: set[str]) -> dict[str, int] | None:
    """Each file's version, or None if training replaced one just as they were being opened."""
    versions, growing = _versions(job.folder), {path.name: 0 for path in job.records}
    with ExitStack() as stack:
        changed = {name: key for name, version in versions.items() if (key := _key(job, name, version)) not in stored}
        try:
            # An open file stays as it is when training replaces it, however long the upload takes.
            files = {key: stack.enter_context((job.folder / name).open("rb")) for name, key in changed.items()}
        except FileNotFoundError:
            return None
        if _versions(job.folder) | growing != versions | growing:
            return None
        for key, file in files.items():
            bucket().upload(key, file)
    return versions


def _versions(folder: Path) -> dict[str, int]:
    """Training writes each file under a hidden or draft name, and renames it once it is whole."""
    found = {path.relative_to(folder): status.st_mtime_ns for path, status in files_in(folder).items()}
    return {
        path.as_posix(): version
        for path, version in found.items()
        if path.suffix not in (".draft", ".lock") and not any(part.startswith(".") for part in path.parts)
    }


def _key(job: Job, name: str, version: int) -> str:
    return f"{name_of(stored_checkpoints(job))}/{name}.{version}"


def _empty(folder: Path) -> None:
    for path in folder.iterdir():
        if path.suffix != ".lock":
            delete_path(path)
