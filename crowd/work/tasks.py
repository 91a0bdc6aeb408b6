"""The three things that a worker does with a task of any kind: ask for it, answer it and skip it."""

import copy
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.db.models.functions import Now
from django.utils.translation import gettext as _

from crowd.accounts.models import Worker
from crowd.labelling.labels import Labelling
from crowd.projects.versions import project_at
from crowd.quality.flags import flag_if_much_skipped
from crowd.quality.reviews import Reviewing
from crowd.studies.chatting import ChatWork
from crowd.studies.rating import RatingWork
from crowd.work import sql
from crowd.work.budget import draw
from crowd.work.kind import Lease, Standing, Work
from crowd.work.leases import at_cap_without, find_lease, is_taken
from crowd.work.models import Slot, Task
from crowd.work.offers import Offer, asker, offer
from crowd.writing.replies import Writing
from dialoguegraph.errors import Refused

WORK: dict[str, Work] = {work.kind: work for work in (Writing(), Labelling(), Reviewing(), RatingWork(), ChatWork())}
# A late answer is paid for as long again as the lease, and at least for this long.
MIN_GRACE_SECONDS = 600


@dataclass
class Receipt:
    outcome: str
    paid: bool
    repeated: bool = False
    # Read along with a new answer, for the offer that follows it.
    standing: Standing | None = field(default=None, compare=False, repr=False)


def next_task(worker: Worker, kind: object, standing: Standing | None = None) -> Offer:
    if not isinstance(kind, str) or kind not in WORK:
        raise Refused(f"The kind must be one of {', '.join(WORK)}.", field="kind")
    return offer(worker, WORK[kind], standing)


def answer_task(worker: Worker, task_id: int, body: Mapping[str, Any]) -> tuple[Receipt, str]:
    """Store and pay an answer once, however often it is sent. Returns what became of it, and the task's kind."""
    with transaction.atomic():
        lease = find_lease(worker, task_id)
        work = WORK[lease.kind]
        worker = _with_current_settings(worker, lease)
        receipt = _take_answer(worker, work, lease, body)
    if receipt.outcome == Task.State.ACCEPTED:
        work.follow_up(worker, lease)
    return receipt, lease.kind


def skip_task(worker: Worker, task_id: int) -> str:
    """Hand a task back for good, so that others get its slot at once. Returns the task's kind."""
    with transaction.atomic():
        lease = find_lease(worker, task_id)
        if lease.state not in (Task.State.HELD, Task.State.LAPSED):
            return lease.kind
        Task.objects.filter(pk=lease.id).update(state=Task.State.SKIPPED, ended_at=Now())
        if lease.slot_is_mine and lease.slot_state != Slot.State.DONE:
            reserved = lease.reserved if lease.continues else 0
            Slot.objects.filter(pk=lease.slot_id).update(
                holder=None, leased_until=None, funds=0, reserved=reserved, urgent=lease.continues or not lease.length
            )
            draw(worker.project, utterances=reserved - lease.reserved, money=-lease.funds)
    flag_if_much_skipped(worker.project, lease.item_id, lease.kind)
    return lease.kind


def _with_current_settings(worker: Worker, lease: Lease) -> Worker:
    """The request may have waited for the lock while the settings were being changed."""
    project = project_at(worker.project_id, lease.project_version)
    if project is not worker.project:
        worker = copy.copy(worker)
        worker.project = project
    return worker


def _take_answer(worker: Worker, work: Work, lease: Lease, body: Mapping[str, Any]) -> Receipt:
    if lease.state == Task.State.SKIPPED:
        raise Refused(_("You skipped this task, so it can no longer be answered."))
    if lease.state == Task.State.ACCEPTED:
        work.revise(worker, lease, body)
        return Receipt(lease.state, paid=True, repeated=True)
    if lease.state == Task.State.LATE:
        return Receipt(lease.state, paid=worker.entries.filter(task=lease.id).exists(), repeated=True)

    answer = work.read(worker.project, lease, body)
    if _secure_slot(worker, lease):
        state, paid = Task.State.ACCEPTED, True
        reply = work.store(worker, lease, answer)
        kept: dict[str, object] = {"filled_slot": lease.slot_id, "reply": reply, "late_answer": None}
    else:
        state, paid = Task.State.LATE, _earns_when_late(worker, lease)
        kept = {"filled_slot": None, "reply": None, "late_answer": json.dumps(answer)}
    ending = {"task": lease.id, "state": str(state), "amount": lease.price if paid else 0, **kept}
    return Receipt(state, paid, standing=sql.settle_and_standing.first(**asker(worker, work), **ending))


def _secure_slot(worker: Worker, lease: Lease) -> bool:
    """Whether the answer may fill its slot. If so, the budget has been charged for it."""
    if is_taken(lease):
        return False
    in_time = lease.slot_is_mine and lease.seconds_over < 0
    if not in_time and (lease.slot_state == Slot.State.CLOSED or at_cap_without(worker, lease)):
        return False
    # A reply below a removed utterance is stored hidden, and so uses none of the budget's utterances.
    length = 0 if lease.slot_state == Slot.State.CLOSED else lease.length
    utterances, money = length - lease.reserved, lease.price - lease.funds
    return draw(worker.project, utterances=utterances, money=money, for_slot=lease.slot_id)


def _earns_when_late(worker: Worker, lease: Lease) -> bool:
    """Once a late answer is paid, no task from before it is, so leases left to lapse cannot be cashed in together."""
    paid_since = worker.tasks.filter(state=Task.State.LATE, ended_at__gt=lease.started_at, entries__isnull=False)
    in_grace = lease.seconds_over <= max(worker.project.lease_seconds, MIN_GRACE_SECONDS)
    if not lease.price or not in_grace or paid_since.exists() or at_cap_without(worker, lease):
        return False
    return draw(worker.project, money=lease.price)
