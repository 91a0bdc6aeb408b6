"""How each worker is doing: volume, speed, flags, gold accuracy and agreement."""

from dataclasses import dataclass

from django.db.models import Count, Sum

from crowd.agreement.raters import rater_figures
from crowd.projects.models import Project
from crowd.quality.models import Flag
from crowd.work.models import Kind
from crowd.work.records import answered_tasks, seconds_spent

# Counted as if everyone had written this many more clean replies, so that one flag on one reply does not top the list.
BENEFIT_OF_DOUBT = 5


@dataclass
class WorkerStanding:
    worker: str
    role: str
    blocked: bool
    replies: int = 0
    labels: int = 0
    reviewed: int = 0
    seconds_per_reply: float | None = None
    seconds_per_label: float | None = None
    # Replies with a flag that the admin has not dismissed, and replies that were removed.
    flagged: int = 0
    removed: int = 0
    gold_items: int = 0
    gold_accuracy: float | None = None
    agreement: float | None = None

    @property
    def flagged_share(self) -> float | None:
        return self.flagged / self.replies if self.replies else None


def count_standings(project: Project) -> list[WorkerStanding]:
    """Everyone who has worked here, the most flagged first, then those who agree least with the others."""
    people = project.workers.filter(answered__gt=0).values_list("pk", "pseudonym", "role", "blocked")
    rows = {pk: WorkerStanding(name, role, blocked) for pk, name, role, blocked in people}

    work = answered_tasks(project).filter(worker__in=rows).values_list("worker", "kind")
    for worker, kind, size, seconds in work.annotate(Sum("size"), seconds=Sum(seconds_spent())):
        row = rows[worker]
        if kind == Kind.WRITE:
            row.replies, row.seconds_per_reply = size, seconds / size
        elif kind == Kind.LABEL:
            row.labels, row.seconds_per_label = size, seconds / size
        elif kind == Kind.REVIEW:
            row.reviewed = size

    about_the_text = project.flags.exclude(reason__in=[Flag.Reason.SKIPPED, Flag.Reason.WRITER])
    standing_flags = about_the_text.exclude(state=Flag.State.DISMISSED)
    by_author = standing_flags.filter(utterance__author__in=rows).values_list("utterance__author")
    for worker, count in by_author.annotate(Count("utterance", distinct=True)):
        rows[worker].flagged = count
    for worker, count in (
        project.utterances.filter(removed=True, author__in=rows).values_list("author").annotate(Count("pk"))
    ):
        rows[worker].removed = count
    for worker, rater in rater_figures(project).items():
        if worker in rows:
            row = rows[worker]
            row.agreement, row.gold_items, row.gold_accuracy = rater.agreement, rater.gold_items, rater.gold_accuracy

    def concern(row: WorkerStanding) -> tuple[float, float, str]:
        return (
            -row.flagged / (row.replies + BENEFIT_OF_DOUBT),
            1 if row.agreement is None else row.agreement,
            row.worker,
        )

    return sorted(rows.values(), key=concern)
