"""Freezing what is owed. The product moves no money itself."""

from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery, Sum

from crowd.actions.log import Subject, record
from crowd.graph.text import count_of
from crowd.pay.models import Payout, PayoutLine
from crowd.pay.money import format_money, to_major
from crowd.projects.models import Project
from crowd.recruiting.models import Visit
from crowd.work.locks import lock_reshaping
from dialoguegraph.errors import Refused

if TYPE_CHECKING:
    import pyarrow as pa

PROLIFIC_CURRENCIES = ("GBP", "USD")


@transaction.atomic
def create_payout(project: Project) -> Payout | None:
    """Move every unpaid entry into a new payout. There is none when nothing is owed."""
    lock_reshaping(project)
    payout = project.payouts.create()
    project.entries.filter(payout=None).update(payout=payout)
    totals = project.entries.filter(payout=payout).values_list("worker").annotate(total=Sum("amount"))
    lines = PayoutLine.objects.bulk_create(
        PayoutLine(payout=payout, worker_id=worker, amount=total) for worker, total in totals if total
    )
    if not lines:
        transaction.set_rollback(True)
        return None
    total = format_money(sum(line.amount for line in lines), project.currency)
    record(project, Subject.PAY, f"Froze payout {payout.pk}: {total} to {count_of(len(lines), 'worker')}.")
    return payout


def amounts(payout: Payout | None) -> list[dict[str, str | int]]:
    """Each worker's pseudonym and amount, in minor units."""
    lines = _lines(payout).values_list("worker__pseudonym", "amount") if payout else []
    return [{"worker": worker, "amount": amount} for worker, amount in lines]


def payout_table(payout: Payout) -> "pa.Table":
    """The list to pay from. Unlike an export of data, it says who each worker is."""
    import pyarrow as pa

    currency = payout.project.currency
    rows = _lines(payout).values_list("worker__pseudonym", "worker__outside_id", "amount")
    columns = dict.fromkeys(["worker", "outside_id", "amount", "currency"], pa.string()) | {"minor_units": pa.int64()}
    return pa.Table.from_pylist(
        [
            dict(zip(columns, [worker, name, str(to_major(amount, currency)), currency, amount], strict=True))
            for worker, name, amount in rows
        ],
        pa.schema(columns),
    )


def prolific_bonuses(payout: Payout) -> bytes:
    """Prolific's bulk bonus format, for the workers who came from there: `id,amount` in major units, no header."""
    currency = payout.project.currency
    if currency not in PROLIFIC_CURRENCIES:
        raise Refused(
            f"This project counts in {currency}, and Prolific would pay the same numbers as pounds or dollars. "
            "Download the payout as CSV and convert its amounts."
        )
    visits = Visit.objects.filter(link__worker=OuterRef("worker")).exclude(participant="")
    lines = _lines(payout).annotate(participant=Subquery(visits.values("participant")[:1]))
    return "".join(
        f"{participant},{to_major(amount, currency)}\n"
        for participant, amount in lines.values_list("participant", "amount")
        if participant
    ).encode()


def _lines(payout: Payout) -> QuerySet[PayoutLine]:
    return payout.lines.order_by("worker")
