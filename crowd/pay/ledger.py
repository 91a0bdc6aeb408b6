"""The ledger entries that an admin makes. Earnings for tasks are written with the answer."""

from typing import TYPE_CHECKING, TypedDict

from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from crowd.accounts.models import Worker
from crowd.actions.log import Subject, record
from crowd.graph.text import check_text
from crowd.pay.models import Entry, PayoutLine
from crowd.pay.money import format_money
from crowd.projects.models import Project
from crowd.work.budget import draw
from crowd.work.locks import lock_project
from dialoguegraph.errors import Refused

if TYPE_CHECKING:
    from django_stubs_ext import WithAnnotations

MAX_NOTE_LENGTH = 1_000


class Balance(TypedDict):
    paid_out: int
    owed: int


def balances(project: Project) -> "QuerySet[WithAnnotations[Worker, Balance]]":
    """The project's workers, each with what has been `paid_out` and what is `owed`."""
    lines = PayoutLine.objects.filter(worker=OuterRef("pk")).values("worker").annotate(total=Sum("amount"))
    paid_out = Coalesce(Subquery(lines.values("total")), 0)
    return project.workers.annotate(paid_out=paid_out, owed=F("earned") - F("paid_out"))


def owed_to(worker: Worker) -> int:
    return balances(worker.project).values_list("owed", flat=True).get(pk=worker.pk)


@transaction.atomic
def grant_bonus(worker: Worker, amount: int, note: str = "") -> Entry:
    if amount <= 0:
        raise Refused("A bonus must be more than nothing.", field="amount")
    lock_project(worker.project)
    return _enter(worker, Entry.Reason.BONUS, amount, note)


@transaction.atomic
def withhold(worker: Worker, note: str, amount: int | None = None) -> Entry:
    """Take back some or all of what a worker is owed and has not been paid. They see the reason."""
    project = worker.project
    if not note.strip():
        raise Refused("Give a reason. The worker will see it.", field="note")
    lock_project(project)
    owed = owed_to(worker)
    if not owed:
        raise Refused("This worker has no unpaid earnings.", field="amount")
    if amount is not None and not 0 < amount <= owed:
        raise Refused(f"You can withhold up to the unpaid {format_money(owed, project.currency)}.", field="amount")
    return _enter(worker, Entry.Reason.WITHHELD, -(amount or owed), note)


def _enter(worker: Worker, reason: Entry.Reason, amount: int, note: str) -> Entry:
    note = check_text(note, "note").strip()
    if len(note) > MAX_NOTE_LENGTH:
        raise Refused(f"The note can have at most {MAX_NOTE_LENGTH:,} characters.", field="note")
    if not draw(worker.project, money=amount):
        raise Refused("That would exceed the spending cap. Raise the cap in the settings first.", field="amount")
    Worker.objects.filter(pk=worker.pk).update(earned=F("earned") + amount)
    money, who = format_money(abs(amount), worker.project.currency), worker.pseudonym
    text = f"Gave {who} a bonus of {money}." if amount > 0 else f"Withheld {money} from {who}."
    record(worker.project, Subject.PAY, text)
    return worker.entries.create(project=worker.project, reason=reason, amount=amount, note=note)
