"""What a study has found so far."""

from django.db.models import QuerySet

from crowd.graph.bulk import frozen
from crowd.studies.models import Conversation, Rating, Study
from dialoguegraph.studies.results import Length, Results, Score, analyse


def counted_conversations(study: Study) -> QuerySet[Conversation]:
    return Conversation.objects.filter(trial__in=study.trials.counted())


def counted_ratings(study: Study) -> QuerySet[Rating]:
    return Rating.objects.filter(conversation__trial__in=study.trials.counted(), removed=False)


def results_of(study: Study) -> Results:
    with frozen():
        ratings = counted_ratings(study).values_list(
            *("conversation__trial__item__key", "conversation__model", "question", "conversation__alias", "turn"),
            *("worker__pseudonym", "score"),
        )
        scores = [
            Score(item, model, question, f"{alias}-{turn}", worker, score)
            for item, model, question, alias, turn, worker, score in ratings.order_by("pk")
        ]
        ended = counted_conversations(study).exclude(ending="").order_by("pk")
        columns = ("trial__item__key", "model", "trial__task__worker__pseudonym", "length", "ending")
        lengths = [Length(*row) for row in ended.values_list(*columns)]
    return analyse(study.speakers, study.rules.questions, scores, lengths)
