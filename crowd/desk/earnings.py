"""What a worker is shown of their earnings."""

from dataclasses import dataclass
from datetime import date
from zoneinfo import ZoneInfo

from django.db.models import Count, Sum

from crowd.accounts.models import Link
from crowd.pay.models import Entry
from crowd.pay.money import format_money


@dataclass(frozen=True)
class Adjustment:
    reason: str
    day: date
    amount: str
    note: str


@dataclass(frozen=True)
class Statement:
    total: str
    tasks: int
    for_tasks: str
    adjustments: list[Adjustment]


def format_earned(link: Link) -> str:
    return format_money(link.shown_earnings(link.worker.earned), link.worker.project.currency)


def draw_up_statement(link: Link) -> Statement:
    """Sum the pay for tasks and list every bonus and withheld amount, newest first."""
    project = link.worker.project
    entries = Entry.objects.filter(project=project, worker=link.worker)
    if link.earned_before:
        entries = entries.filter(created_at__gte=link.created_at)
    tasks = entries.filter(reason=Entry.Reason.TASK).aggregate(count=Count("id"), amount=Sum("amount", default=0))
    zone = ZoneInfo(project.time_zone)
    adjustments = [
        Adjustment(
            entry.reason,
            entry.created_at.astimezone(zone).date(),
            format_money(entry.amount, project.currency),
            entry.note,
        )
        for entry in entries.exclude(reason=Entry.Reason.TASK).order_by("-id")
    ]
    return Statement(format_earned(link), tasks["count"], format_money(tasks["amount"], project.currency), adjustments)
