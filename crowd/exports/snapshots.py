"""Taking, sending and deleting snapshots."""

import re

from django.db import IntegrityError, transaction
from django.db.models import RestrictedError
from django.http import StreamingHttpResponse
from django.utils import timezone

from crowd.actions.log import Subject, record
from crowd.errands.models import Errand
from crowd.exports.downloads import download
from crowd.exports.models import Snapshot
from crowd.projects.models import Project
from crowd.storage.files import fetch_files, is_stored, publish, remove, remove_on_commit, removed_on_failure
from dialoguegraph.errors import Refused
from dialoguegraph.writing.archive import zip_chunks

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")


def take_snapshot(project: Project, name: str = "", *, progress: bool = False) -> Snapshot:
    """Freeze the project's data while its workers go on. Call it outside a transaction, so that it sees one moment.

    With no name it is named after the time, or is an earlier snapshot that holds just the same.
    """
    from crowd.exports.source import ProjectSource
    from dialoguegraph.snapshot import write_snapshot

    if name:
        _check_name(project, name)
    snapshot = Snapshot(project=project, name=name or f"{timezone.now():%Y%m%d-%H%M%S.%f}"[:-3])
    source = ProjectSource(project, progress=progress)
    snapshot.manifest = write_snapshot(source, snapshot.folder, name=snapshot.name, project=project.slug)
    snapshot.size = sum(file.stat().st_size for file in snapshot.folder.iterdir())
    with removed_on_failure(snapshot.folder):
        if not name and (twin := _twin_of(snapshot)):
            remove(snapshot.folder)
            return twin
        publish(snapshot.folder)
        try:
            snapshot.save()
        except IntegrityError:
            raise _name_taken(snapshot.name) from None
    record(project, Subject.EXPORTS, f"Took the snapshot {snapshot.name}.")
    return snapshot


def snapshot_errand(project: Project, errand: Errand, name: str) -> str:
    return take_snapshot(project, name, progress=True).name


@transaction.atomic
def delete_snapshot(snapshot: Snapshot) -> None:
    remove_on_commit(snapshot.folder)
    try:
        snapshot.delete()
    except RestrictedError:
        raise Refused(f"A training job uses the snapshot {snapshot.name}. Delete that job first.") from None
    record(snapshot.project, Subject.EXPORTS, f"Deleted the snapshot {snapshot.name}.")


def snapshot_download(snapshot: Snapshot) -> StreamingHttpResponse:
    return download(zip_chunks(fetch_files(snapshot)), f"{snapshot.project.slug}-{snapshot.name}.zip")


def _check_name(project: Project, name: str) -> None:
    if not NAME.fullmatch(name):
        raise Refused(
            "A snapshot's name has up to 100 letters, digits, dots, hyphens and underscores, as in v1.0.", field="name"
        )
    if project.snapshots.filter(name=name).exists():
        raise _name_taken(name)


def _name_taken(name: str) -> Refused:
    return Refused(f"There is already a snapshot called {name}, and snapshots never change.", field="name")


def _twin_of(snapshot: Snapshot) -> Snapshot | None:
    same = {f"manifest__{key}": snapshot.manifest[key] for key in ("checksums", "acts", "language")}
    candidates = snapshot.project.snapshots.filter(**same).order_by("-id")
    return next((twin for twin in candidates if is_stored(twin.folder)), None)
