"""Taking a worker's ratings and chats out of the studies. The caller holds the project's lock."""

from django.db.models import Exists, OuterRef, QuerySet

from crowd.accounts.models import Worker
from crowd.studies.models import Conversation, Rating, Trial
from crowd.work.budget import recount_budget
from crowd.work.models import Slot, Task
from crowd.work.upkeep import refresh_slots


def remove_study_work(worker: Worker) -> int:
    """Offer all their tasks again. Returns how many ratings and chat tasks left the results."""
    ratings = worker.ratings.filter(removed=False)
    return _withdraw(worker, ratings, _accepted_chats(worker).filter(removed=False))


def restore_study_work(worker: Worker) -> tuple[int, int]:
    """Undo a removal where nobody has redone the task. Returns how many came back, and how many could not."""
    ratings = worker.ratings.filter(removed=True)
    chats = _accepted_chats(worker).filter(removed=True, erased=False)
    redone = Exists(Task.objects.filter(pk=OuterRef("task"), slot__state=Slot.State.DONE))
    tasks = _tasks(ratings.exclude(redone), chats.exclude(redone))
    restored = sum(rows.filter(task__in=tasks).update(removed=False) for rows in (ratings, chats))
    _set_slots(worker, tasks, state=Slot.State.DONE, funds=0, leased_until=None)
    return restored, ratings.count() + chats.count()


def erase_chats(worker: Worker, placeholder: str) -> None:
    """Overwrite the models' lines too, as they may echo the person's."""
    _withdraw(worker, Rating.objects.none(), _accepted_chats(worker).filter(removed=False))
    trials = Trial.objects.filter(task__worker=worker)
    for conversation in Conversation.objects.filter(trial__in=trials).select_for_update(of=["self"]):
        conversation.lines = [placeholder] * len(conversation.lines)
        conversation.save()
    trials.update(removed=True, erased=True)


def count_chats(worker: Worker) -> int:
    """The conversations that still hold the worker's text."""
    return Conversation.objects.filter(trial__task__worker=worker, trial__erased=False).exclude(lines=[]).count()


def _accepted_chats(worker: Worker) -> QuerySet[Trial]:
    return Trial.objects.filter(task__worker=worker, task__state=Task.State.ACCEPTED)


def _tasks(ratings: QuerySet[Rating], chats: QuerySet[Trial]) -> set[int]:
    return {*ratings.values_list("task", flat=True), *chats.values_list("task", flat=True)}


def _withdraw(worker: Worker, ratings: QuerySet[Rating], chats: QuerySet[Trial]) -> int:
    tasks = _tasks(ratings, chats)
    count = ratings.update(removed=True) + chats.update(removed=True)
    _set_slots(worker, tasks, state=Slot.State.OPEN, holder=None, urgent=False)
    return count


def _set_slots(worker: Worker, tasks: set[int], **fields: object) -> None:
    if tasks:
        slots = Slot.objects.filter(pk__in=Task.objects.filter(pk__in=tasks).values("slot"))
        slots.update(**fields)
        recount_budget(worker.project)
        refresh_slots(worker.project, set(slots.values_list("item", flat=True)))
