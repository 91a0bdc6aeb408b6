"""The exit questionnaire."""

from collections import Counter
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from crowd.accounts.models import Worker
from crowd.projects.models import Project
from crowd.recruiting.models import Feedback

INTEREST = {
    5: _("Very interesting"),
    4: _("Interesting"),
    3: _("Neither interesting nor dull"),
    2: _("Dull"),
    1: _("Very dull"),
}


@dataclass
class Results:
    answers: list[Feedback]
    mean: float | None
    # How many chose each point of the scale.
    counts: dict[int, int]


def give_feedback(worker: Worker, interest: int, comment: str) -> None:
    Feedback.objects.update_or_create(worker=worker, defaults={"interest": interest, "comment": comment})


def feedback_results(project: Project) -> Results:
    answers = list(Feedback.objects.filter(worker__project=project).select_related("worker").order_by("-created_at"))
    counts = Counter(answer.interest for answer in answers)
    mean = sum(counts.elements()) / len(answers) if answers else None
    return Results(answers, mean, {point: counts[point] for point in INTEREST})
