"""Rating: scores for what every model said in one trial. A rater sees only aliases, in a balanced order."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from crowd.accounts.models import Worker
from crowd.projects.models import Project
from crowd.studies.models import Conversation, Rating, Trial
from crowd.studies.protocols import Protocol
from crowd.studies.slots import StudyWork
from crowd.work.kind import Lease
from crowd.work.models import Kind, Slot
from dialoguegraph.errors import Refused
from dialoguegraph.studies.order import order_of
from dialoguegraph.studies.scale import SCORES

Scores = dict[str, dict[str, int]]


class RatingWork(StudyWork[Scores]):
    kind = Kind.RATE

    def rate(self, project: Project) -> int:
        return project.pay_rating

    def complete(self, project: Project, task: dict[str, Any]) -> dict[str, Any]:
        trial, shown = _shown_in(Slot.objects.filter(tasks=task["id"]).values_list("pk", flat=True).get())
        rules = trial.study.rules
        return {
            **task,
            # A task's dialogue ends with its item, which here is the true reply.
            "context": task["context"][:-1] if rules.single_reply else task["context"],
            "dialogues": [_present(rules, equal[0]) for equal in shown],
            "choices": list(SCORES),
        }

    def read(self, project: Project, lease: Lease, body: Mapping[str, Any]) -> Scores:
        trial, shown = _shown_in(lease.slot_id)
        asked = {
            _id_of(equal[0], turn): set(questions)
            for equal in shown
            for turn, questions in _questions(trial.study.rules, equal[0]).items()
        }
        ratings = body.get("ratings")
        whole = isinstance(ratings, dict) and all(isinstance(scores, dict) for scores in ratings.values())
        if not whole or {target: set(scores) for target, scores in body["ratings"].items()} != asked:
            raise Refused(_("Give a score for each of the task's questions, and for no other."), field="ratings")
        given = [score for scores in body["ratings"].values() for score in scores.values()]
        if any(type(score) is not int or score not in SCORES for score in given):
            raise Refused(_("A score must be 0, 1 or 2."), field="ratings")
        return body["ratings"]

    def store(self, worker: Worker, lease: Lease, answer: Scores) -> None:
        trial, shown = _shown_in(lease.slot_id)
        Rating.objects.bulk_create(
            Rating(
                conversation=conversation,
                turn=turn,
                question=question,
                worker=worker,
                task_id=lease.id,
                score=answer[_id_of(conversation, turn)][question],
                position=position,
            )
            for position, equal in enumerate(shown, start=1)
            for conversation in equal
            for turn, questions in _questions(trial.study.rules, conversation).items()
            for question in questions
        )


def _shown_in(slot_id: int) -> tuple[Trial, list[list[Conversation]]]:
    """A slot's trial, and its conversations in the slot's order. Equal ones stand together, where the first would."""
    slot = Slot.objects.select_related("trial__study", "trial__item").get(pk=slot_id)
    trial = slot.trial
    assert trial is not None
    speakers, by_model = trial.study.speakers, {each.model: each for each in trial.conversations.all()}
    shown: dict[str, list[Conversation]] = {}
    for index in order_of(len(speakers), trial.study.seed, trial.number, slot.number - 1):
        conversation = by_model[speakers[index]]
        shown.setdefault(conversation.alias, []).append(conversation)
    return trial, list(shown.values())


def _questions(rules: Protocol, conversation: Conversation) -> dict[int, tuple[str, ...]]:
    """What is asked about each turn."""
    asked = {turn: rules.of_each_line for turn in range(1, len(conversation.texts) + 1) if rules.by_model(turn)}
    return asked | ({Rating.WHOLE: rules.of_the_whole} if rules.of_the_whole else {})


def _id_of(conversation: Conversation, turn: int) -> str:
    return conversation.alias if turn == Rating.WHOLE else f"{conversation.alias}-{turn}"


def _present(rules: Protocol, conversation: Conversation) -> dict[str, Any]:
    asked = _questions(rules, conversation)
    lines = [
        {"id": _id_of(conversation, turn), "text": text, "questions": list(asked.get(turn, ()))}
        for turn, text in enumerate(conversation.texts, start=1)
    ]
    return {"id": conversation.alias, "lines": lines, "questions": list(rules.of_the_whole)}
