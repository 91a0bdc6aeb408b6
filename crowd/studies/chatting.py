"""Chatting: a person talks with each model in turn, from the same opener.

A line is stored before its model is asked, and the model is asked outside any transaction. So whatever becomes of the
model's process, no line is lost, and asking again carries on.
"""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from crowd.accounts.models import Worker
from crowd.chat.client import PATIENCE
from crowd.projects.models import Project
from crowd.studies.asking import next_lines, note_ending
from crowd.studies.models import Conversation, Study, Trial
from crowd.studies.slots import StudyWork, rating_slots
from crowd.work.kind import Lease
from crowd.work.leases import find_lease, is_taken, renew_lease
from crowd.work.models import Kind, Slot, Task
from crowd.writing.replies import read_text
from dialoguegraph.errors import Refused
from dialoguegraph.studies.order import order_of


class ChatWork(StudyWork[dict[str, Any]]):
    kind = Kind.CHAT

    def rate(self, project: Project) -> int:
        return project.pay_chat

    def complete(self, project: Project, task: dict[str, Any]) -> dict[str, Any]:
        study = Study.objects.get(trials__in=Task.objects.filter(pk=task["id"]).values("trial"))
        chats = _chats_of(task["id"]) or [Conversation() for _model in study.bots]
        return {
            **task,
            "chats": [{"lines": chat.lines, "waiting": _is_waiting(chat), "over": bool(chat.ending)} for chat in chats],
            "turns": study.turns,
            "may_give_up": study.rules.open_ended,
            "max_length": project.max_length,
        }

    def read(self, project: Project, lease: Lease, body: Mapping[str, Any]) -> dict[str, Any]:
        chats = _chats_of(lease.id)
        if not chats or not all(chat.ending for chat in chats):
            raise Refused(_("Finish every chat of this task first."))
        return {}

    def store(self, worker: Worker, lease: Lease, answer: dict[str, Any]) -> None:
        chats = _chats_of(lease.id)
        if chats[0].trial.study.rules.questions:
            Slot.objects.bulk_create(rating_slots(chats[0].trial, chats))


@transaction.atomic
def say(worker: Worker, task_id: int, body: Mapping[str, Any]) -> None:
    """Store the person's line. It names its chat and turn, so sending it again is safe."""
    chat = _chat_named(worker, task_id, body)
    text, turn = read_text(worker.project, body), body.get("turn")
    if type(turn) is not int or turn % 2 == 0 or not 1 <= turn <= len(chat.lines) + 1:
        raise Refused(_("The chat has moved on. Reload the page."), field="turn")
    if chat.lines[turn - 1 : turn] == [text]:
        return
    if chat.ending or turn <= len(chat.lines):
        raise Refused(_("The chat has moved on. Reload the page."), field="turn")
    chat.lines.append(text)
    chat.save()


@transaction.atomic
def give_up(worker: Worker, task_id: int, body: Mapping[str, Any]) -> None:
    chat = _chat_named(worker, task_id, body)
    if chat.ending:
        return
    if not chat.trial.study.rules.open_ended:
        raise Refused(_("This chat has a set length. Go on to its end, or skip the task."))
    if not chat.lines or _is_waiting(chat):
        raise Refused(_("You can end a chat once your partner has answered you."))
    chat.ending, chat.length = Conversation.Ending.GAVE_UP, len(chat.lines) + 1
    chat.save()


def listen(worker: Worker, task_id: int) -> None:
    """Get the reply that a chat is waiting for. If the model fails, it goes on waiting, and only the admin is told."""
    with transaction.atomic():
        _hold(worker, task_id, is_waiting=True)
        chat = next(filter(_is_waiting, _chats_of(task_id)), None)
        now = timezone.now()
        # One request asks at a time. If it died, another takes over once no reply could still come.
        if chat is None or (chat.asked_at and now - chat.asked_at < timedelta(seconds=PATIENCE)):
            return
        Conversation.objects.filter(pk=chat.pk).update(asked_at=now)
    try:
        _add_reply(chat)
    finally:
        Conversation.objects.filter(pk=chat.pk, asked_at=now).update(asked_at=None)


def _add_reply(chat: Conversation) -> None:
    study, asked = chat.trial.study, chat.lines
    try:
        (reply,) = next_lines(study, chat.model, [(chat.trial, [chat.trial.item.text, *asked])])
    except Refused as refusal:
        _note_problem(study, f"{chat.model}: {refusal}")
        return
    if study.problem.startswith(f"{chat.model}: "):
        _note_problem(study, "")
    chat.lines = [*asked, reply]
    note_ending(study, chat)
    # Another request may have had its reply first, or the lines may have been erased.
    Conversation.objects.filter(pk=chat.pk, lines=asked).update(
        lines=chat.lines, ending=chat.ending, length=chat.length
    )


def _hold(worker: Worker, task_id: int, is_waiting: bool = False) -> Lease:
    """Lock an unanswered chat task, and give it its full time again."""
    lease = find_lease(worker, task_id)
    if lease.kind != Kind.CHAT:
        raise Task.DoesNotExist
    if lease.state not in (Task.State.HELD, Task.State.LAPSED):
        raise Refused(_("The chat has moved on. Reload the page."))
    if is_taken(lease):
        raise Refused(_("Your time ran out, and this task went to someone else. Skip it to get another."))
    has_ended = Study.objects.filter(trials__slots=lease.slot_id, state=Study.State.ENDED).exists()
    if has_ended and not (lease.slot_is_mine and lease.seconds_over < 0):
        raise Refused(_("This study has ended. Skip the task to get another."))
    # Or else a page left waiting for a dead model would keep an ended study's models in use for ever.
    if not (has_ended and is_waiting):
        renew_lease(worker, lease)
    return lease


def _chat_named(worker: Worker, task_id: int, body: Mapping[str, Any]) -> Conversation:
    lease = _hold(worker, task_id)
    chats, number = _chats_of(task_id, lock=True) or _begin(lease), body.get("chat")
    if type(number) is not int or not 1 <= number <= len(chats) or not all(c.ending for c in chats[: number - 1]):
        raise Refused(_("Take the chats in their order."), field="chat")
    return chats[number - 1]


def _begin(lease: Lease) -> list[Conversation]:
    opener = Trial.objects.select_related("study").get(slots=lease.slot_id)
    study = opener.study
    trial = Trial.objects.create(study=study, number=opener.number, item_id=opener.item_id, task_id=lease.id)
    order = order_of(len(study.bots), study.seed, trial.number, lease.number - 1)
    return Conversation.objects.bulk_create(
        Conversation(trial=trial, model=study.bots[index], position=position)
        for position, index in enumerate(order, start=1)
    )


def _chats_of(task_id: int, lock: bool = False) -> list[Conversation]:
    chats = Conversation.objects.filter(trial__task=task_id).select_related("trial__study", "trial__item")
    return list((chats.select_for_update(of=["self"]) if lock else chats).order_by("position"))


def _is_waiting(chat: Conversation) -> bool:
    return len(chat.lines) % 2 == 1


def _note_problem(study: Study, problem: str) -> None:
    if problem != study.problem:
        Study.objects.filter(pk=study.pk).exclude(state=Study.State.ENDED).update(problem=problem)
