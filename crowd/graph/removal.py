"""Removing utterances with their subtrees, and undoing it. Neither touches anyone's pay."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Exists, OuterRef

from crowd.actions.log import Subject, record
from crowd.graph.models import Utterance
from crowd.graph.text import count_of
from crowd.graph.walks import lineages, subtrees
from crowd.projects.models import Project
from crowd.quality.models import Flag
from crowd.work.budget import recounting, require_within_caps
from crowd.work.locks import lock_project
from crowd.work.models import QUEUES, Kind, Slot
from crowd.work.upkeep import refresh_slots
from dialoguegraph.errors import Refused


@transaction.atomic
def remove_utterances(project: Project, ids: Iterable[int]) -> int:
    """Hide utterances and all below them, and reopen their slots. Returns how many stopped being live."""
    lock_project(project)
    removed = list(project.utterances.filter(pk__in=list(ids), removed=False).values_list("pk", flat=True))
    tops = Utterance.objects.filter(pk__in=removed)
    with recounting(project, subtrees(removed)):
        hidden = Utterance.objects.live().filter(pk__in=subtrees(removed)).update(hidden=True)
    tops.update(removed=True)
    Slot.objects.filter(
        Exists(tops.filter(parent=OuterRef("item"), number=OuterRef("number"))),
        item__in=tops.values("parent"),
        queue__in=QUEUES[Kind.WRITE],
    ).update(state=Slot.State.OPEN, holder=None, continues=False)
    project.flags.filter(utterance__in=removed, state=Flag.State.OPEN).update(state=Flag.State.UPHELD)
    refresh_slots(project, removed)
    if removed:
        record(project, Subject.DATA, f"Removed {count_of(hidden, 'utterance')}, counting replies below.")
    return hidden


def restore_utterance(utterance: Utterance) -> int:
    """Undo one removal. Returns how many utterances are live again."""
    utterance.refresh_from_db()
    if utterance.hidden and not utterance.removed:
        raise Refused("This utterance is hidden because one above it was removed. Restore that one.")
    shown, refusals = restore_utterances(utterance.project, [utterance.pk])
    if refusals:
        raise refusals[0]
    return shown


@transaction.atomic
def restore_utterances(project: Project, ids: Iterable[int]) -> tuple[int, list[Refused]]:
    """Undo removals. Returns how many utterances are live again, and why any could not be restored."""
    lock_project(project)
    removed = project.utterances.filter(pk__in=list(ids), removed=True).order_by("pk")
    shown, refusals, restored = 0, [], []
    with recounting(project, lineages(utterance.pk for utterance in removed)):
        for utterance in removed:
            try:
                number = None if utterance.number is None else _retake_slot(utterance)
            except Refused as refusal:
                refusals.append(refusal)
                continue
            Utterance.objects.filter(pk=utterance.pk).update(number=number, removed=False)
            if utterance.parent is None or not utterance.parent.hidden:
                shown += Utterance.objects.filter(pk__in=subtrees([utterance.pk])).update(hidden=False)
            utterance.flags.filter(state=Flag.State.UPHELD).update(state=Flag.State.DISMISSED)
            restored.append(utterance.pk)
    refresh_slots(project, restored)
    require_within_caps(project)
    if restored:
        record(project, Subject.DATA, f"Restored {count_of(shown, 'utterance')}.")
    return shown, refusals


def _retake_slot(reply: Utterance) -> int:
    siblings = Utterance.objects.written().filter(parent=reply.parent_id, removed=False)
    if siblings.filter(text=reply.text).exists():
        raise Refused("Someone has since written the same reply. Remove that one first.")
    unfilled = Slot.objects.filter(item=reply.parent_id, queue__in=QUEUES[Kind.WRITE], state__in=Slot.UNDONE)
    slot = unfilled.order_by("-continues", "-leased_until", "number").first()
    if slot is None:
        raise Refused("Another reply has taken this one's place. Remove one of its siblings first.")
    Slot.objects.filter(pk=slot.pk).update(state=Slot.State.DONE, reserved=0, funds=0, leased_until=None)
    return slot.number
