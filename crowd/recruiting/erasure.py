"""Erasing a worker. Their pseudonym stays, so that the ledger and the agreement figures remain whole."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, Min, Q

from crowd.accounts.models import Worker
from crowd.errands.errand import errands_of, withdraw_errands
from crowd.exports.models import Snapshot
from crowd.graph.removal import remove_utterances
from crowd.imports.uploads import uploads_of
from crowd.pay.ledger import owed_to
from crowd.projects.models import Project
from crowd.recruiting.models import Erasure, Feedback, Visit
from crowd.recruiting.workers import revoke_links
from crowd.work.locks import lock_joining, lock_project
from crowd.work.models import Task
from crowd.work.tasks import skip_task

ERASED = "[erased]"


@dataclass
class Traces:
    """What erasing a worker would touch, and the copies of their text that it cannot."""

    erased: bool
    utterances: int
    unpaid: int
    snapshots: list[str]
    models: list[str]
    # The project's uploads, previews and prepared exports, any of which may hold them. Erasing deletes these.
    temporary_files: int


@transaction.atomic
def erase_worker(worker: Worker, erase_text: bool) -> None:
    """Forget who the worker is and shut them out. Their text can go now or by a later call."""
    project = worker.project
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
        Erasure.objects.filter(worker=worker).update(text_erased=True)
    transaction.on_commit(lambda: _delete_temporary_files(project))


def _delete_temporary_files(project: Project) -> None:
    withdraw_errands(project)
    for upload in uploads_of(project):
        upload.unlink(missing_ok=True)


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
    return Traces(
        erased=Erasure.objects.filter(worker=worker).exists(),
        utterances=written["intact"],
        unpaid=owed_to(worker),
        snapshots=snapshots,
        models=models,
        temporary_files=len(errands_of(project)) + len(uploads_of(project)),
    )


def _holds(snapshot: Snapshot, worker: Worker) -> bool:
    from pyarrow import parquet

    theirs = [("author", "=", worker.pseudonym), ("text", "!=", ERASED)]
    return parquet.read_table(snapshot.folder / "utterances.parquet", columns=["author"], filters=theirs).num_rows > 0
