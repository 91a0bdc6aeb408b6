"""What keeps a project from moving, in words that say what to do."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Max
from django.template.defaultfilters import pluralize
from django.utils import timezone

from crowd.accounts.admission import may_work
from crowd.accounts.models import Worker
from crowd.graph.text import count_of
from crowd.pay.money import format_money
from crowd.projects.hours import is_open
from crowd.projects.models import Project
from crowd.quality.models import Flag
from crowd.work.budget import money_left
from crowd.work.models import STUDY_KINDS, Budget, Kind, Queue, Slot
from crowd.work.offers import at_cap
from crowd.work.tasks import WORK
from crowd.writing.replies import ROLE_QUEUES

QUIET = timedelta(hours=24)
# Each queue's tasks, and who does them. Role B goes first, as it answers the opener.
TEAMS = {
    Queue.B: ("writing task", "role B writer"),
    Queue.A: ("writing task", "role A writer"),
    Queue.LABEL: ("labelling task", "annotator"),
    Queue.REVIEW: ("review task", "annotator"),
}

# For each item, its open slots less the people of the team who may still take one.
_UNFILLABLE = """
    SELECT coalesce(sum(short), 0), coalesce(max(short), 0) FROM (
        SELECT count(*) - cardinality(%(team)s::bigint[]) + (
            SELECT count(DISTINCT worker) FROM (
                SELECT unnest(min(s.barred)) UNION ALL
                SELECT worker_id FROM crowd_task
                WHERE item_id = s.item_id AND kind = %(kind)s AND state NOT IN ('held', 'lapsed')) spent(worker)
            WHERE worker = ANY(%(team)s::bigint[])) AS short
        FROM crowd_slot s
        WHERE project_id = %(project)s AND queue = %(queue)s AND state = 'open' AND (urgent OR length <= %(longest)s)
        GROUP BY item_id) items
    WHERE short > 0
"""


class Holdup(NamedTuple):
    problem: str
    remedy: str
    # The name of the page on which to do it.
    page: str
    # Fills in that page's form.
    query: str = ""
    # The kinds of work that cannot finish until it is mended.
    blocks: tuple[str, ...] = ()


def find_holdups(project: Project, dialogues: int) -> list[Holdup]:
    if not project.utterances.exists():
        return [Holdup("There is nothing to write about yet.", "Add topics", "topics")]
    budget = Budget.objects.get(project=project)
    holdups = [*_from_settings(project, budget), *_from_flags(project), *_from_people(project, budget)]
    for study in project.studies.exclude(problem=""):
        holdups.append(Holdup(f"A model of the study “{study.title}” does not answer.", "See why", "studies"))
    if dialogues and not project.slots.filter(queue=Queue.LABEL).exists() and not project.judgments.exists():
        holdups.append(
            Holdup("Dialogues are complete, and none is offered to annotators.", "Open labelling", "agreement")
        )
    return holdups


def _from_settings(project: Project, budget: Budget) -> Iterator[Holdup]:
    if project.state == Project.State.PAUSED:
        yield Holdup("The project is paused, so nobody gets a new task.", "Reopen it", "settings", blocks=tuple(WORK))
    elif not is_open(project):
        problem = f"The project is closed until {project.opens_at:%H:%M} ({project.time_zone})."
        yield Holdup(problem, "Change the opening hours", "settings")
    if project.max_spend is not None and (unaffordable := _unaffordable(project)):
        problem = f"The spending cap of {format_money(project.max_spend, project.currency)} is earned or promised."
        yield Holdup(problem, "Raise the cap", "settings", blocks=unaffordable)
    if project.max_utterances is not None and not budget.utterances and project.max_utterances < project.depth:
        problem = f"A dialogue takes {project.depth} utterances, and the budget has only {project.max_utterances}."
        yield Holdup(problem, "Raise the budget", "settings", blocks=(Kind.WRITE,))


def _unaffordable(project: Project) -> tuple[str, ...]:
    """The kinds of work whose dearest task the cap no longer covers."""
    left = money_left(project) or 0
    longest = dict(project.slots.filter(state=Slot.State.OPEN).values_list("queue").annotate(Max("size")))
    kinds = [kind for kind in WORK if kind in longest or kind not in STUDY_KINDS]
    return tuple(kind for kind in kinds if WORK[kind].rate(project) * longest.get(kind, 1) > left)


def _from_flags(project: Project) -> Iterator[Holdup]:
    if held := project.slots.filter(state=Slot.State.HELD_BACK).count():
        problem = (
            f"{count_of(held, 'slot')} below flagged utterances {pluralize(held, 'waits,wait')} for your decision."
        )
        yield Holdup(problem, "Judge the flags", "moderation", blocks=(Kind.WRITE,))
    skipped = project.flags.waiting().filter(reason=Flag.Reason.SKIPPED)
    if count := skipped.count():
        problem = f"Work on {count_of(count, 'utterance')} has stopped, because many workers skipped it."
        # A budget goes to other branches instead, and what annotators gave up leaves their total.
        stunts = project.max_utterances is None and skipped.filter(detail=Kind.WRITE).exists()
        yield Holdup(problem, "Keep or remove", "moderation", blocks=(Kind.WRITE,) if stunts else ())


def _from_people(project: Project, budget: Budget) -> Iterator[Holdup]:
    workers = [worker for worker in project.workers.exclude(role=Worker.Role.IMPORTED) if may_work(worker)]
    longest = project.depth if project.max_utterances is None else project.max_utterances - budget.utterances
    for queue, (task, member) in TEAMS.items():
        writes = queue in (Queue.A, Queue.B)
        team = [
            worker for worker in workers if (queue in ROLE_QUEUES.get(worker.role, []) if writes else worker.judges)
        ]
        able = [worker for worker in team if not at_cap(worker, worker.answered)]
        winding_down = writes and project.state == Project.State.WINDING_DOWN
        kind = Kind.WRITE if writes else queue
        asked: dict[str, Any] = {"project": project.pk, "queue": queue, "kind": kind}
        with connection.cursor() as cursor:
            cursor.execute(
                _UNFILLABLE, {**asked, "team": [w.pk for w in able], "longest": 0 if winding_down else longest}
            )
            slots, missing = cursor.fetchone()
        if (
            queue == Queue.A
            and not able
            and project.depth > 1
            and project.slots.filter(queue=Queue.B, state=Slot.State.OPEN).exists()
        ):
            missing = max(missing, project.branching[1])
        if missing:
            problem = f"There is nobody for {count_of(slots, task)}: " if slots else "The dialogues will stall: "
            problem += f"the project has {count_of(len(able), member) if able else f'no {member}'}"
            problem += ", and nobody answers one utterance twice." if able else "."
            if capped := len(team) - len(able):
                problem += f" {capped:,} more reached their cap."
            remedy = f"Invite {count_of(missing, f'more {member}' if able else member)}"
            query = f"role={queue if writes else Worker.Role.ANNOTATOR}&count={missing}"
            yield Holdup(problem, remedy, "people", query, blocks=(kind,))
        elif _gone_quiet(able) and project.slots.filter(queue=queue, state=Slot.State.OPEN, urgent=writes).exists():
            problem = f"{task.capitalize()}s wait for {member}s, and none has answered in the last day."
            yield Holdup(problem, "Remind them or invite more", "people", blocks=(kind,))


def _gone_quiet(team: list[Worker]) -> bool:
    return bool(team) and max(worker.last_answer_at or worker.created_at for worker in team) < timezone.now() - QUIET
