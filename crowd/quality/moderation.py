"""The admin's queue of flagged utterances, and decisions on all of one worker's work."""

from collections.abc import Collection
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Prefetch, QuerySet

from crowd.accounts.models import Worker
from crowd.actions.log import Subject, record
from crowd.graph.models import Utterance
from crowd.graph.removal import remove_utterances, restore_utterances
from crowd.graph.text import count_of
from crowd.projects.models import Project
from crowd.quality.flags import dismiss_flags
from crowd.quality.models import Flag
from crowd.studies.removal import remove_study_work, restore_study_work
from crowd.work.budget import recount_budget
from crowd.work.locks import lock_project
from crowd.work.models import Slot, Task
from crowd.work.upkeep import refresh_slots
from dialoguegraph.errors import Refused

DECISIONS = ["keep", "remove", "restore"]
QUEUE_PAGE = 50


class Affected(NamedTuple):
    """How many utterances (with those below them) and judgments a decision changed, and what it could not restore."""

    utterances: int
    judgments: int = 0
    not_restored: int = 0


def flagged(project: Project, reason: str = "", worker: str = "") -> list[Utterance]:
    """The utterances that have waited longest for a decision."""
    flags = project.flags.waiting()
    if reason:
        flags = flags.filter(reason=reason)
    if worker:
        flags = flags.filter(utterance__in=project.utterances.written().filter(author__pseudonym=worker))
    oldest = list(dict.fromkeys(flags.order_by("pk").values_list("utterance", flat=True)[: QUEUE_PAGE * 5]))
    return list(_with_details(Utterance.objects.filter(pk__in=oldest[:QUEUE_PAGE]), Flag.State.OPEN).order_by("pk"))


def removed(project: Project, worker: str = "") -> QuerySet[Utterance]:
    utterances = project.utterances.filter(removed=True)
    if worker:
        utterances = utterances.filter(author__pseudonym=worker)
    return _with_details(utterances, Flag.State.UPHELD).order_by("-pk")


def _with_details(utterances: QuerySet[Utterance], state: str) -> QuerySet[Utterance]:
    flags = Prefetch("flags", Flag.objects.filter(state=state).order_by("pk"))
    return utterances.select_related("parent", "author", "topic").prefetch_related(flags)


def decide(project: Project, decision: str, keys: Collection[str]) -> Affected:
    """Keep flagged utterances, or remove or restore any, by the ids that users see."""
    found = dict(project.utterances.filter(key__in=keys).values_list("key", "pk"))
    if not keys:
        raise Refused("Select at least one utterance.", field="ids")
    if unknown := [key for key in keys if key not in found]:
        raise Refused(f"There is no utterance “{unknown[0]}” in this project.", field="ids")
    match decision:
        case "keep":
            dismiss_flags(project, found.values())
            record(project, Subject.DATA, f"Kept {count_of(len(found), 'flagged utterance')}.")
            return Affected(len(found))
        case "remove":
            return Affected(remove_utterances(project, found.values()))
        case "restore":
            shown, refusals = restore_utterances(project, found.values())
            if len(refusals) == len(found):
                raise refusals[0]
            return Affected(shown, not_restored=len(refusals))
    raise Refused(f"The decision must be one of {', '.join(DECISIONS)}.", field="decision")


@transaction.atomic
def remove_work(worker: Worker) -> Affected:
    """Take all of a worker's answers out of the data, and offer their slots to others."""
    project = worker.project
    lock_project(project)
    judgments = project.judgments.filter(worker=worker, removed=False)
    filled = Slot.objects.filter(tasks__in=judgments.values("task"))
    items = set(filled.values_list("item", flat=True))
    filled.update(state=Slot.State.OPEN, holder=None, urgent=False)
    count = judgments.update(removed=True) + remove_study_work(worker)
    refresh_slots(project, items)
    replies = list(worker.utterances.written().filter(removed=False).values_list("pk", flat=True))
    Flag.objects.bulk_create(Flag(project=project, utterance_id=reply, reason=Flag.Reason.WRITER) for reply in replies)
    record(project, Subject.DATA, f"Removed all work of {worker.pseudonym}.")
    return Affected(remove_utterances(project, replies), count)


@transaction.atomic
def restore_work(worker: Worker) -> Affected:
    """Undo `remove_work` wherever nobody else has done the work since. Replies removed one by one stay removed."""
    project = worker.project
    lock_project(project)
    judgments = project.judgments.filter(worker=worker, removed=True)
    refilled = Exists(Task.objects.filter(pk=OuterRef("task"), slot__state=Slot.State.DONE))
    restorable = project.judgments.filter(pk__in=list(judgments.exclude(refilled).values_list("pk", flat=True)))
    Slot.objects.filter(tasks__in=restorable.values("task")).update(state=Slot.State.DONE, funds=0, leased_until=None)
    recount_budget(project)
    count = restorable.update(removed=False)
    marks = project.flags.filter(reason=Flag.Reason.WRITER, state=Flag.State.UPHELD, utterance__author=worker)
    shown, refusals = restore_utterances(project, marks.values_list("utterance", flat=True))
    ratings, redone = restore_study_work(worker)
    record(project, Subject.DATA, f"Restored the work of {worker.pseudonym}.")
    return Affected(shown, count + ratings, len(refusals) + judgments.count() + redone)


WORK_DECISIONS = {"remove": remove_work, "restore": restore_work}
