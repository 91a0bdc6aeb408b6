"""Locking a worker's lease, and giving it more time."""

from datetime import timedelta

from django.db.models.functions import Now

from crowd.accounts.models import Worker
from crowd.work import sql
from crowd.work.kind import Lease
from crowd.work.models import Slot, Task
from crowd.work.offers import at_cap


def find_lease(worker: Worker, task_id: int) -> Lease:
    """Lock a task of this worker's and its slot until the transaction ends."""
    lease = sql.lease.first(project=worker.project_id, worker=worker.pk, task=task_id) if task_id < 2**63 else None
    if lease is None:
        raise Task.DoesNotExist
    return lease


def is_taken(lease: Lease) -> bool:
    """Whether the task's slot has been filled, or is in someone else's hands."""
    return lease.slot_state == Slot.State.DONE or not (lease.slot_is_mine or lease.slot_is_free)


def renew_lease(worker: Worker, lease: Lease) -> None:
    """Start a held task's time again. One that has run out must still have its slot, its funds and room in the cap."""
    if lease.state != Task.State.HELD or not lease.slot_is_mine or lease.slot_state != Slot.State.OPEN:
        return
    if lease.seconds_over < 0 or (lease.funds == lease.price and not at_cap_without(worker, lease)):
        until = Now() + timedelta(seconds=worker.project.lease_seconds)
        Task.objects.filter(pk=lease.id).update(expires_at=until)
        Slot.objects.filter(pk=lease.slot_id).update(leased_until=until)


def at_cap_without(worker: Worker, lease: Lease) -> bool:
    worker.refresh_from_db(fields=["answered"])
    return at_cap(worker, worker.answered + worker.tasks.in_hand().exclude(pk=lease.id).count())
