"""How well each worker labels."""

from dataclasses import dataclass

from django.db.models import Count, F, Q

from crowd.labelling.models import ACT_QUESTIONS
from crowd.projects.models import Project


@dataclass(frozen=True)
class GoldScore:
    worker: str
    items: int
    right: int

    @property
    def accuracy(self) -> float:
        return self.right / self.items


@dataclass(frozen=True)
class RaterFigures:
    """A share is None where there is nothing to measure it on."""

    worker: str
    labels: int
    # The share of an item's other raters who gave the same act, averaged over the worker's items.
    agreement: float | None
    gold_items: int
    gold_accuracy: float | None


def gold_scores(project: Project) -> list[GoldScore]:
    """Each rater's record on gold items, the worst first. A label from before an item became gold counts too."""
    answers = project.judgments.filter(
        question__in=ACT_QUESTIONS,
        utterance__in=list(project.rulings.filter(gold=True).values_list("utterance", flat=True)),
    )
    rows = answers.values_list("worker__pseudonym").annotate(
        items=Count("pk"), right=Count("pk", filter=Q(choice=F("utterance__ruling__act")))
    )
    return sorted((GoldScore(*row) for row in rows), key=lambda score: (score.accuracy, score.worker))


def rater_figures(project: Project) -> dict[int, RaterFigures]:
    """By worker id, for everyone who has labelled. It takes as long as the report when the labels have changed."""
    from crowd.agreement.reports import current_report

    raters = {row["worker"]: row for row in current_report(project)["per_rater"]}
    scores = {score.worker: score for score in gold_scores(project)}
    figures = {}
    for worker_id, name in project.workers.order_by("pk").values_list("pk", "pseudonym"):
        rater, score = raters.get(name), scores.get(name)
        if rater or score:
            labels, agreement = (rater["labels"], rater["agreement"]) if rater else (0, None)
            gold_items, accuracy = (score.items, score.accuracy) if score else (0, None)
            figures[worker_id] = RaterFigures(name, labels, agreement, gold_items, accuracy)
    return figures
