"""Erasing a worker. Their pseudonym stays, so that the ledger and the agreement figures remain whole."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import Count, Min, Q
from django.db.models.functions import Now
from django.utils import timezone

from crowd.accounts.models import Worker
from crowd.actions.log import Subject, record
from crowd.backups.history import Backup, known_backups
from crowd.backups.manifest import Held
from crowd.errands.errand import withdraw_errands
from crowd.exports.models import Snapshot
from crowd.graph.removal import remove_utterances
from crowd.imports.uploads import uploads_of
from crowd.pay.ledger import owed_to
from crowd.projects.models import Project
from crowd.recruiting.models import Erasure, Feedback, Visit
from crowd.recruiting.workers import revoke_links
from crowd.storage.files import fetch, remove
from crowd.studies.removal import count_chats, erase_chats
from crowd.work.locks import lock_joining, lock_project
from crowd.work.models import Task
from crowd.work.tasks import skip_task
from dialoguegraph.errors import Unavailable

ERASED = "[erased]"


@dataclass
class Traces:
    """What erasing a worker would touch, and the copies of their text that it cannot."""

    erased: bool
    utterances: int
    chats: int
    unpaid: int
    snapshots: list[str]
    models: list[str]
    backups: list[str]
    # Backups that hold them and are no longer where they were saved.
    moved_backups: int
    # The project's uploads, previews and prepared exports, any of which may hold them. Erasing deletes these.
    temporary_files: int


@transaction.atomic
def erase_worker(worker: Worker, erase_text: bool) -> None:
    """Forget who the worker is and shut them out. Their text can go now or by a later call."""
    project = worker.project
    # First, so that a storage that is down refuses the whole erasure, and no worker waits for it.
    _remove_uploads(project)
    lock_project(project)
    lock_joining(project)
    # An answer that is already waiting for the lock must find its task gone.
    for task in worker.tasks.filter(state__in=[Task.State.HELD, Task.State.LAPSED]):
        skip_task(worker, task.pk)
    revoke_links(worker)
    Worker.objects.filter(pk=worker.pk).update(outside_id="", blocked=True)
    Visit.objects.filter(link__worker=worker).update(participant="")
    Feedback.objects.filter(worker=worker).delete()
    project.flags.filter(reporter=worker).update(detail="")
    Erasure.objects.get_or_create(worker=worker)
    if erase_text:
        written = project.utterances.filter(author=worker)
        remove_utterances(project, written.values_list("pk", flat=True))
        written.update(text=ERASED)
        project.flags.filter(utterance__in=written).update(detail="")
        worker.tasks.filter(late_answer__has_key="text").update(late_answer={"text": ERASED})
        erase_chats(worker, ERASED)
        Erasure.objects.filter(worker=worker, text_erased_at=None).update(text_erased_at=Now())
    record(project, Subject.PEOPLE, f"Erased {worker.pseudonym} {'with' if erase_text else 'but kept'} their text.")
    transaction.on_commit(lambda: _withdraw_files(project))


def _remove_uploads(project: Project) -> None:
    for upload in uploads_of(project):
        remove(upload)


def _withdraw_files(project: Project) -> None:
    # The erasure stands if the storage has just failed. Tidying deletes withdrawn errands once it is back.
    with suppress(Unavailable):
        withdraw_errands(project)
        _remove_uploads(project)  # One may have come while the erasure waited for its lock.


def find_traces(worker: Worker) -> Traces:
    project = worker.project
    written = project.utterances.filter(author=worker).aggregate(
        first=Min("created_at"), intact=Count("pk", filter=~Q(text=ERASED))
    )
    snapshots, models = [], []
    if since := written["first"]:
        snapshots = [
            s.name for s in project.snapshots.filter(created_at__gte=since).order_by("pk") if _holds(s, worker)
        ]
        # A model whose snapshot is gone cannot be cleared, so it is listed.
        clean = project.snapshots.exclude(name__in=snapshots)
        cleared = Q(info__snapshot__in=list(clean.values_list("name", flat=True)))
        trained = project.trained_models.filter(created_at__gte=since).exclude(cleared)
        models = list(trained.order_by("pk").values_list("name", flat=True))
    erasure = Erasure.objects.filter(worker=worker).first()
    first_chat = worker.tasks.aggregate(first=Min("chats__created_at"))["first"]
    first_text = min(filter(None, [since, first_chat]), default=None)
    backups = _backups_holding(worker, erasure, first_text, models)
    return Traces(
        erased=erasure is not None,
        utterances=written["intact"],
        chats=count_chats(worker),
        unpaid=owed_to(worker),
        snapshots=snapshots,
        models=models,
        backups=[str(backup.path) for backup in backups if backup.exists()],
        moved_backups=sum(not backup.exists() for backup in backups),
        temporary_files=project.errands.count() + len(uploads_of(project)),
    )


def _backups_holding(
    worker: Worker, erasure: Erasure | None, first_wrote: datetime | None, models: list[str]
) -> list[Backup]:
    """Those from before the worker was erased, and later ones with a snapshot or model from that time."""
    erased_at = erasure and (erasure.text_erased_at if first_wrote else erasure.created_at)
    until = erased_at or timezone.now()

    def has_their_text(held: Held) -> bool:
        kind = held["folder"].partition("/")[0]
        if first_wrote is None or kind == "jobs" or held["project"] != worker.project_id:
            return False
        made = datetime.fromisoformat(held["created_at"])
        return first_wrote <= made <= until or (kind == "models" and held["name"] in models)

    return [
        backup
        for backup in known_backups()
        if worker.created_at <= backup.manifest.time <= until or any(map(has_their_text, backup.manifest.held))
    ]


def _holds(snapshot: Snapshot, worker: Worker) -> bool:
    from pyarrow import parquet

    theirs = [("author", "=", worker.pseudonym), ("text", "!=", ERASED)]
    utterances = fetch(snapshot.folder) / "utterances.parquet"
    return parquet.read_table(utterances, columns=["author"], filters=theirs).num_rows > 0
