"""How far a study has come, what it costs and what it waits for."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import Count, Sum

from crowd.accounts.admission import may_work
from crowd.studies.models import HUMAN, Conversation, Study
from crowd.studies.preparing import is_being_prepared
from crowd.studies.setup import slots_of, tasks_of
from crowd.work.models import Queue, Slot, Task


@dataclass
class Progress:
    """Amounts are in minor units. What is left counts the ratings of chats that are yet to be held."""

    # While it is being prepared: whether that is under way, and the models' dialogues so far and in all.
    preparing: bool
    prepared: int
    to_prepare: int
    tasks_done: int
    tasks: int
    spent: int
    cost_left: int
    # People who may rate, and how many more it takes, as nobody does an item twice or rates their own reply.
    people: int
    people_short: int
    # No task is left to give out: all are done, or the study has ended.
    over: bool


def progress_of(study: Study) -> Progress:
    project, rules = study.project, study.rules
    grouped = slots_of(study).values_list("queue", "state").annotate(Count("pk"), Sum("size"))
    slots = {(queue, state): (count, size) for queue, state, count, size in grouped}
    chat_tasks, chats = slots.get((Queue.CHAT, Slot.State.OPEN), (0, 0))
    rating_tasks, lines = slots.get((Queue.RATE, Slot.State.OPEN), (0, 0))
    if rules.questions:
        rating_tasks += chat_tasks * study.raters
        lines += chats * study.turns * study.raters
    done = sum(count for (_queue, state), (count, _size) in slots.items() if state == Slot.State.DONE)
    people = {worker.pk for worker in project.workers.filter(rates=True) if may_work(worker)}
    is_unprepared = study.state == Study.State.PREPARING
    has_slots_to_come = is_unprepared or (chat_tasks and rules.questions)
    over = study.state == Study.State.ENDED or not (is_unprepared or chat_tasks or rating_tasks)
    short = max(_people_short(study, people), study.raters - len(people) if has_slots_to_come else 0)
    said = Conversation.objects.filter(trial__study=study, trial__task=None).exclude(model=HUMAN)
    return Progress(
        preparing=is_unprepared and is_being_prepared(study),
        prepared=said.count(),
        to_prepare=0 if rules.live else study.items * len(study.bots),
        tasks_done=done,
        tasks=done + chat_tasks + rating_tasks,
        spent=tasks_of(study).aggregate(spent=Sum("entries__amount", default=0))["spent"],
        cost_left=0 if over else chats * project.pay_chat + lines * project.pay_rating,
        people=len(people),
        people_short=0 if over else short,
        over=over,
    )


def _people_short(study: Study, people: set[int]) -> int:
    """The most open slots of one trial that none of these people may take."""
    wanted: Counter[int] = Counter()
    excluded: dict[int, set[int]] = defaultdict(set)
    for trial, barred in slots_of(study).filter(state=Slot.State.OPEN).values_list("trial", "barred"):
        wanted[trial] += 1
        excluded[trial].update(barred)
    ended = tasks_of(study).filter(trial__in=list(wanted)).exclude(state__in=[Task.State.HELD, Task.State.LAPSED])
    for trial, worker in ended.values_list("trial", "worker"):
        excluded[trial].add(worker)
    return max([0, *(count - len(people - excluded[trial]) for trial, count in wanted.items())])
