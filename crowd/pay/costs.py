"""What a campaign will cost, and what it has cost and paid so far."""

from dataclasses import dataclass
from itertools import accumulate
from operator import mul

from django.db.models import Sum

from crowd.projects.models import Project
from crowd.work.models import Kind
from crowd.work.records import answered_tasks, seconds_spent


@dataclass
class Estimate:
    """For all the writing, and for labelling and reviewing every utterance. Amounts are in minor units."""

    openers: int
    utterances: int
    imported: int
    writing: int
    labelling: int
    review: int

    @property
    def judged(self) -> int:
        return self.openers + self.utterances + self.imported

    @property
    def total(self) -> int:
        return self.writing + self.labelling + self.review


@dataclass
class Effort:
    """One kind of work so far. An utterance is one written, labelled, reviewed or rated, or a whole chat."""

    kind: str
    utterances: int
    seconds: float
    paid: int

    @property
    def hourly_rate(self) -> float | None:
        return self.paid * 3600 / self.seconds if self.seconds else None

    @property
    def seconds_each(self) -> float:
        return self.seconds / self.utterances


@dataclass
class Costs:
    estimate: Estimate
    efforts: list[Effort]
    dialogues: int
    # Of writing alone, as the PLATO-JDS paper counts them.
    cost_per_dialogue: float | None
    seconds_per_dialogue: float | None


def full_tree_size(project: Project) -> int:
    """The replies in one full tree."""
    return sum(accumulate(project.branching, mul))


def planned_utterances(project: Project) -> int:
    """How many utterances writers will have added when the trees are full or the budget is used."""
    full = project.utterances.live().openers().count() * full_tree_size(project)
    return full if project.max_utterances is None else min(full, project.max_utterances)


def estimate(project: Project) -> Estimate:
    openers, utterances = project.utterances.live().openers().count(), planned_utterances(project)
    imported = project.utterances.live().filter(turn=None).count()
    judged = openers + utterances + imported
    return Estimate(
        openers,
        utterances,
        imported,
        writing=utterances * project.pay_write,
        labelling=judged * project.raters * project.pay_label,
        review=judged * project.reviewers * project.pay_review,
    )


def count_costs(project: Project) -> Costs:
    by_kind = answered_tasks(project).values("kind").order_by("-kind")
    sums = by_kind.annotate(
        utterances=Sum("size"), seconds=Sum(seconds_spent()), paid=Sum("entries__amount", default=0)
    )
    efforts = [Effort(**row) for row in sums]
    dialogues = project.utterances.dialogue_ends().written().count()
    writing = next((effort for effort in efforts if effort.kind == Kind.WRITE), None)
    if writing is None or not dialogues:
        return Costs(estimate(project), efforts, dialogues, None, None)
    return Costs(estimate(project), efforts, dialogues, writing.paid / dialogues, writing.seconds / dialogues)
