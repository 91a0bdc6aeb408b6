"""What a study has found so far."""

from typing import Any

from django.core.cache import cache
from django.db.models import Count, Func, QuerySet, Sum

from crowd.accounts.tokens import digest
from crowd.graph.moment import frozen
from crowd.studies.models import Conversation, Rating, Study
from dialoguegraph.studies.results import Length, Results, analyse
from dialoguegraph.studies.scale import Score

SMALL_STUDY = 5_000


def counted_conversations(study: Study) -> QuerySet[Conversation]:
    return Conversation.objects.filter(trial__in=study.trials.counted())


def counted_ratings(study: Study) -> QuerySet[Rating]:
    return Rating.objects.filter(conversation__trial__in=study.trials.counted(), removed=False)


def results_of(study: Study) -> Results:
    """Always current. A large study's are kept for as long as the same ratings and dialogues count."""
    with frozen():
        ratings, ended = counted_ratings(study), counted_conversations(study).exclude(ending="")
        marks = [_fingerprint(ratings), _fingerprint(ended)]
        key = f"{digest(study.project.salt)}.study.{study.pk}"
        kept_marks, kept = cache.get(key, (None, None))
        if kept_marks == marks:
            return kept
        scores, lengths = _scores(ratings), _lengths(ended)
    results = analyse(study.speakers, study.rules.questions, scores, lengths)
    if len(scores) + len(lengths) > SMALL_STUDY:
        cache.set(key, (marks, results), timeout=86_400)
    return results


def _fingerprint(rows: QuerySet[Any]) -> dict[str, int]:
    """Neither a rating nor an ended dialogue's length ever changes, so it is enough to know which ones count."""
    return rows.aggregate(count=Count("pk"), mark=Sum(Func("pk", function="hashint8"), default=0))


def _scores(ratings: QuerySet[Rating]) -> list[Score]:
    rows = ratings.order_by("pk").values_list(
        *("conversation__trial__item__key", "conversation__model", "question", "conversation__alias", "turn"),
        *("worker__pseudonym", "score"),
    )
    return [
        Score(item, model, question, f"{alias}-{turn}", worker, score)
        for item, model, question, alias, turn, worker, score in rows
    ]


def _lengths(ended: QuerySet[Conversation]) -> list[Length]:
    columns = ("trial__item__key", "model", "trial__task__worker__pseudonym", "length", "ending")
    return [Length(*row) for row in ended.order_by("pk").values_list(*columns)]
