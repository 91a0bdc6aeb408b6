"""Bringing slots in line with the trees and flags after a removal, a restoration or a judged flag."""

from collections.abc import Collection

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.functions import Now

from crowd.graph.models import Utterance
from crowd.graph.walks import lineages, subtrees
from crowd.projects.models import Project
from crowd.quality.models import Flag
from crowd.studies.models import Trial
from crowd.work.budget import draw, recounting
from crowd.work.models import QUEUES, Kind, Slot

LEASED = Q(leased_until__gt=Now())


def refresh_slots(project: Project, changed: Collection[int] | None = None) -> None:
    """Derive the state of every unfilled slot at, above and below some utterances, or of all.

    The caller holds the project's lock, and has carried its own changes into the budget.
    """
    # The settings may have changed before the lock was taken.
    project = Project.objects.get(pk=project.pk)
    slots = project.slots.filter(state__in=Slot.UNDONE)
    flags = project.flags.filter(state=Flag.State.OPEN)
    # Above lie the chains that run through them, the slots that they filled and the flags that hold them back.
    items = None if changed is None else lineages(changed)
    if items is not None:
        slots, flags = slots.filter(item__in=items), flags.filter(utterance__in=items)

    closed = Q(item__hidden=True) | Q(trial__in=Trial.objects.filter(study__project=project, removed=True))
    skipped = list(flags.filter(reason=Flag.Reason.SKIPPED))
    for kind, queues in QUEUES.items():
        abandoned = [flag.utterance_id for flag in skipped if flag.detail == kind]
        closed |= Q(queue__in=queues, item__in=abandoned) & ~LEASED

    with recounting(project, items):
        _move(slots.filter(closed), Slot.State.CLOSED, reserved=0, continues=False)
    # The held-back ones too, for a moment. To leave them out, PostgreSQL would pass over all the project's slots.
    _move(slots.exclude(closed), Slot.State.OPEN)
    if project.hold_flagged:
        doubtful = flags.exclude(reason=Flag.Reason.SKIPPED).values_list("utterance", flat=True)
        below_doubt = slots.filter(queue__in=QUEUES[Kind.WRITE], item__in=subtrees(doubtful))
        _move(below_doubt.exclude(closed), Slot.State.HELD_BACK)
    # An urgent writing slot is offered whatever the budget has left, so only one with a reservation may be urgent.
    slots.filter(queue__in=QUEUES[Kind.WRITE], urgent=True, reserved=0).update(urgent=False)
    _resize_chains(slots.filter(length=0, trial=None).exclude(state=Slot.State.CLOSED))
    _continue_dead_ends(project, slots.filter(length__gt=0).exclude(state=Slot.State.CLOSED))


def _move(slots: QuerySet[Slot], state: Slot.State, **fields: object) -> None:
    slots.exclude(state=state).update(state=state, **fields)


def _resize_chains(slots: QuerySet[Slot]) -> None:
    live = RawSQL("SELECT count(*) FROM crowd_utterance u WHERE u.id = ANY(chain) AND NOT u.hidden", [])
    slots.exclude(size=live).update(size=live)


def _continue_dead_ends(project: Project, slots: QuerySet[Slot]) -> None:
    """Make an open dialogue again of each reply that has lost its own, as far as the budget goes."""
    answered = Utterance.objects.live().filter(parent=OuterRef("item"))
    continued = Slot.objects.filter(item=OuterRef("item"), continues=True, state__in=Slot.UNDONE)
    dead_ends = slots.filter(~Exists(answered), ~Exists(continued), item__turn__gt=0)
    for slot in dead_ends.order_by("item", "-reserved", "number").distinct("item"):
        if draw(project, utterances=slot.length - slot.reserved):
            Slot.objects.filter(pk=slot.pk).update(continues=True, urgent=True, reserved=F("length"))
