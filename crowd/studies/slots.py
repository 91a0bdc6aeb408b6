"""A study's slots, and what its two kinds of work share. Each study has a stretch of ranks to itself."""

from collections.abc import Iterable, Sequence

from crowd.accounts.models import Worker
from crowd.studies.models import Conversation, Study, Trial
from crowd.work.kind import Answer, Range, Standing, Work
from crowd.work.models import Queue, Slot

MAX_MODELS, MAX_ITEMS, MAX_TURNS, MAX_RATERS = 6, 1_000, 30, 20


class StudyWork(Work[Answer]):
    largest = MAX_MODELS * MAX_TURNS

    def ranges(self, worker: Worker, standing: Standing) -> Iterable[Range]:
        return self._open_studies(worker) if worker.rates else []

    def ranges_of_others(self, worker: Worker, standing: Standing) -> Iterable[Range]:
        return [] if worker.rates else self._open_studies(worker)

    def _open_studies(self, worker: Worker) -> list[Range]:
        studies = worker.project.studies.filter(state=Study.State.OPEN).order_by("pk").values_list("pk", flat=True)
        return [
            Range(self.kind, urgent, low=study * MAX_ITEMS, high=(study + 1) * MAX_ITEMS)
            for study in studies
            for urgent in (True, False)
        ]


def chat_slots(trial: Trial) -> list[Slot]:
    """Chats that will be rated are held once, and it is the raters who are several."""
    study = trial.study
    return _slots(trial, Queue.CHAT, 1 if study.rules.questions else study.raters, size=len(study.bots))


def rating_slots(trial: Trial, conversations: Sequence[Conversation]) -> list[Slot]:
    """Give equal conversations one alias, and make the slots in which the distinct ones are rated."""
    study = trial.study
    aliases: dict[tuple[str, ...], str] = {}
    for conversation in conversations:
        alias = aliases.setdefault(tuple(conversation.texts), conversation.alias)
        if alias != conversation.alias:
            Conversation.objects.filter(pk=conversation.pk).update(alias=alias)
    barred = [trial.item.author_id] if study.human and trial.item.author_id else []
    return _slots(trial, Queue.RATE, study.raters, size=len(aliases) * study.turns, barred=barred)


def _slots(trial: Trial, queue: Queue, count: int, **fields: object) -> list[Slot]:
    return [
        Slot(
            project_id=trial.study.project_id,
            queue=queue,
            item_id=trial.item_id,
            trial=trial,
            number=index + 1,
            rank=trial.study_id * MAX_ITEMS + trial.number + index / count,
            state=Slot.State.CLOSED if trial.item.hidden else Slot.State.OPEN,
            **fields,
        )
        for index in range(count)
    ]
