"""What a study has found so far."""

from typing import Any

from django.db.models import QuerySet

from crowd.studies.models import Conversation, Rating, Study
from crowd.web.kept import kept
from dialoguegraph.studies.results import Length, Results, analyse
from dialoguegraph.studies.scale import Score


def counted_conversations(study: Study) -> QuerySet[Conversation]:
    return Conversation.objects.filter(trial__in=study.trials.counted())


def counted_ratings(study: Study) -> QuerySet[Rating]:
    return Rating.objects.filter(conversation__trial__in=study.trials.counted(), removed=False)


def results_of(study: Study) -> Results:
    """Always current."""
    ratings = counted_ratings(study).values_list(
        *("conversation__trial__item__key", "conversation__model", "question", "conversation__alias", "turn"),
        *("worker__pseudonym", "score"),
    )
    ended = counted_conversations(study).exclude(ending="")
    lengths: QuerySet[Conversation, Any] = ended.values_list(
        "trial__item__key", "model", "trial__task__worker__pseudonym", "length", "ending"
    )

    def compute() -> Results:
        scores = [
            Score(item, model, question, f"{alias}-{turn}", worker, score)
            for item, model, question, alias, turn, worker, score in ratings.order_by("pk")
        ]
        return analyse(study.speakers, study.rules.questions, scores, [Length(*row) for row in lengths.order_by("pk")])

    # A restore gives a study's number out again.
    return kept(study.project, f"study:{study.pk}:{study.created_at.timestamp()}", [ratings, lengths], compute)
