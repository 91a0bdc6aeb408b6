"""Raising and judging flags. Either may hold back or release the slots below the utterance."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from crowd.accounts.models import Worker
from crowd.graph.models import Utterance
from crowd.graph.text import check_text
from crowd.graph.walks import dialogue_up_to
from crowd.projects.models import Project
from crowd.quality.models import Flag
from crowd.work.locks import lock_project
from crowd.work.models import STUDY_KINDS, Task
from crowd.work.upkeep import refresh_slots
from dialoguegraph.errors import Refused

SKIP_LIMIT = 5
MAX_NOTE_LENGTH = 1_000


def flag_if_much_skipped(project: Project, utterance_id: int, kind: str) -> None:
    """Take an utterance out of the queue once many have skipped it. If the admin puts it back, it stays."""
    # Whoever skips a study's task is put off by the models or the effort, which says nothing of the utterance.
    if kind in STUDY_KINDS:
        return
    if Task.objects.filter(item=utterance_id, kind=kind, state=Task.State.SKIPPED).count() < SKIP_LIMIT:
        return
    flag: dict[str, Any] = {"utterance_id": utterance_id, "reason": Flag.Reason.SKIPPED, "detail": kind}
    if project.flags.filter(**flag).exclude(state=Flag.State.OPEN).exists():
        return
    with transaction.atomic():
        lock_project(project)
        project.flags.get_or_create(**flag)
        # Also when the flag is not new: this slot was in hand when the others were closed.
        refresh_slots(project, [utterance_id])


@transaction.atomic
def report_utterance(worker: Worker, task_id: int, key: object, note: object) -> None:
    """Flag an utterance that one of the worker's tasks shows."""
    task = worker.tasks.select_related("slot").get(pk=task_id)
    note = check_text(note, "note").strip()
    if len(note) > MAX_NOTE_LENGTH:
        raise Refused(_("A note can have at most %(most)d characters.") % {"most": MAX_NOTE_LENGTH}, field="note")
    last = Utterance.objects.get(pk=task.slot.chain[task.size - 1] if task.slot.chain else task.item_id)
    utterance = next((shown for shown in dialogue_up_to(last) if shown.key == key), None)
    if utterance is None:
        raise Refused(_("This utterance is not part of the task."), field="utterance")
    if utterance.flags.filter(reporter=worker).exists():
        return
    project = worker.project
    project.flags.create(utterance=utterance, reason=Flag.Reason.REPORTED, reporter=worker, detail=note)
    if project.hold_flagged:
        lock_project(project)
        refresh_slots(project, [utterance.pk])


@transaction.atomic
def dismiss_flags(project: Project, utterance_ids: Iterable[int]) -> int:
    """Keep some utterances, and let work on them go on. To uphold a flag, remove the utterance."""
    lock_project(project)
    flags = project.flags.filter(utterance__in=list(utterance_ids), state=Flag.State.OPEN)
    kept = set(flags.values_list("utterance", flat=True))
    dismissed = flags.update(state=Flag.State.DISMISSED)
    refresh_slots(project, kept)
    return dismissed
