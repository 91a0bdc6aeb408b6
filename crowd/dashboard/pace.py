"""How fast the work goes."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from django.db.models import Count, Min, QuerySet, Sum
from django.db.models.functions import Trunc
from django.utils import timezone

from crowd.projects.models import Project
from crowd.work.models import STUDY_KINDS, Kind, Task

# The finest unit that shows the whole campaign in this many bars, or else its last days.
UNITS = {"minute": timedelta(minutes=1), "hour": timedelta(hours=1), "day": timedelta(days=1)}
BARS = 60
# Long enough to hold the nights and the weekend.
PACE_WINDOW = timedelta(days=7)
ENOUGH_FOR_A_FORECAST = 10
FURTHEST_FORECAST = timedelta(days=3650)


@dataclass
class Period:
    start: datetime
    tasks: dict[str, int]


@dataclass
class Throughput:
    unit: str
    periods: list[Period]


def count_throughput(project: Project) -> Throughput | None:
    """Accepted answers over time, by the project's clock."""
    accepted = _accepted(project)
    first = accepted.aggregate(first=Min("ended_at"))["first"]
    if first is None:
        return None
    now, zone = timezone.now(), ZoneInfo(project.time_zone)
    unit = next((unit for unit, length in UNITS.items() if now - first < length * (BARS - 1)), "day")
    step = UNITS[unit]
    # Periods are found by the wall clock, so that a day is a day also when summer time begins.
    local_now = now.astimezone(zone).replace(tzinfo=None)
    start = local_now - (local_now - datetime.min) % step - step * (BARS - 1)
    has_studies = project.studies.exists()
    kinds = [kind for kind in Kind.values if has_studies or kind not in STUDY_KINDS]
    periods = {start + step * index: dict.fromkeys(kinds, 0) for index in range(BARS)}
    shown = accepted.filter(ended_at__gte=start.replace(tzinfo=zone), ended_at__lte=now)
    for period, kind, count in shown.values_list(Trunc("ended_at", unit, tzinfo=zone), "kind").annotate(Count("pk")):
        periods.get(period.replace(tzinfo=None), periods[start])[kind] += count
    return Throughput(unit, [Period(start.replace(tzinfo=zone), tasks) for start, tasks in periods.items()])


def expected_finish(project: Project, kind: str, utterances_left: int) -> datetime | None:
    """When the work ends if it goes on at the pace of the last week, idle time included."""
    now = timezone.now()
    lately = _accepted(project).filter(kind=kind, ended_at__gt=now - PACE_WINDOW)
    pace = lately.aggregate(tasks=Count("pk"), utterances=Sum("size"), since=Min("started_at"))
    if utterances_left <= 0 or pace["tasks"] < ENOUGH_FOR_A_FORECAST:
        return None
    seconds = (now - pace["since"]).total_seconds() * utterances_left / pace["utterances"]
    return now + timedelta(seconds=seconds) if seconds < FURTHEST_FORECAST.total_seconds() else None


def _accepted(project: Project) -> QuerySet[Task]:
    return project.tasks.filter(state=Task.State.ACCEPTED)
