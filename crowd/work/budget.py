"""A project's caps on utterances and money."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import BooleanField, F, QuerySet, Sum
from django.db.models.expressions import RawSQL

from crowd.pay.money import format_money
from crowd.projects.models import Project
from crowd.work import sql
from crowd.work.models import Budget, Slot
from dialoguegraph.errors import Refused


def draw(project: Project, *, utterances: int = 0, money: int = 0, for_slot: int = 0) -> bool:
    """Take from the budget if it fits. A negative amount gives back. `for_slot` keeps the funds that it has."""
    wanted = {"project": project.pk, "utterances": utterances, "money": money}
    if not (utterances or money) or sql.draw(**wanted):
        return True
    return money > 0 and free_expired_funds(project, spared=for_slot) and bool(sql.draw(**wanted))


def free_expired_funds(project: Project, spared: int = 0) -> bool:
    """Give back what was set aside for leases that have run out, and say whether there was any.

    Nothing runs at a lease's end, so this is done when the cap would otherwise turn something down.
    """
    return bool(sql.free_expired_funds(project=project.pk, spared=spared))


def money_left(project: Project) -> int | None:
    """What the spending cap leaves beyond the earnings and the tasks in hand."""
    if project.max_spend is None:
        return None
    expired = _expired_funds(project).aggregate(total=Sum("funds", default=0))["total"]
    return project.max_spend - Budget.objects.get(project=project).money + expired


def _expired_funds(project: Project) -> QuerySet[Slot]:
    return project.slots.filter(RawSQL(sql.HAS_EXPIRED_FUNDS, [], BooleanField()), state__in=Slot.UNDONE)


def total_earned(project: Project) -> int:
    """The ledger's sum, from the workers' running totals: the ledger itself has a row for every task."""
    return project.workers.aggregate(total=Sum("earned", default=0))["total"]


def _count_budget(project: Project, items: RawSQL | None = None) -> tuple[int, int]:
    """The utterances and money used or promised, from the rows themselves. A figure with no cap counts as 0."""
    # The caps may have changed before the lock was taken.
    project = Project.objects.get(pk=project.pk)
    if project.max_utterances is None and project.max_spend is None:
        return 0, 0
    written, pending = project.utterances.live().written(), project.slots.filter(state__in=Slot.UNDONE)
    if items is not None:
        written, pending = written.filter(pk__in=items), pending.filter(item__in=items)
    promised = pending.aggregate(utterances=Sum("reserved", default=0), money=Sum("funds", default=0))
    utterances = money = 0
    if project.max_utterances is not None:
        utterances = written.count() + promised["utterances"]
    if project.max_spend is not None:
        money = total_earned(project) + promised["money"]
    return utterances, money


def recount_budget(project: Project) -> None:
    """Bring the running figures in line with the rows. The caller holds the project's lock."""
    _expired_funds(project).update(funds=0)
    utterances, money = _count_budget(project)
    Budget.objects.filter(project=project).update(utterances=utterances, money=money)


@contextmanager
def recounting(project: Project, items: RawSQL | None) -> Iterator[None]:
    """Carry into the running figures what the block does to these utterances and their slots, or with None to any.

    The caller holds the project's lock. All workers wait for it, and counting a large project whole takes a second.
    """
    if items is None:
        yield
        recount_budget(project)
        return
    utterances_before, money_before = _count_budget(project, items)
    yield
    _expired_funds(project).filter(item__in=items).update(funds=0)
    utterances, money = _count_budget(project, items)
    Budget.objects.filter(project=project).update(
        utterances=F("utterances") + utterances - utterances_before, money=F("money") + money - money_before
    )


def require_within_caps(project: Project) -> None:
    budget = Budget.objects.select_related("project").get(project=project)
    project = budget.project
    if project.max_utterances is not None and budget.utterances > project.max_utterances:
        raise Refused(
            f"That needs a budget of at least {budget.utterances:,} utterances, counting those that finish the open "
            f"dialogues, and the budget would be {project.max_utterances:,}.",
            field="max_utterances",
        )
    if project.max_spend is not None and budget.money > project.max_spend:
        raise Refused(
            f"{format_money(budget.money, project.currency)} is already earned or promised, so the spending cap cannot "
            "be lower.",
            field="max_spend",
        )
