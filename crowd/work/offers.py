"""Giving a worker their next task, or the reason why there is none."""

import math
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Any

from crowd.accounts.admission import missing_step
from crowd.accounts.models import Worker
from crowd.projects.hours import is_open
from crowd.work import sql
from crowd.work.budget import free_expired_funds
from crowd.work.kind import Range, Standing, Work

# A claim can miss a slot that another has locked for a moment, or lose a race for the last of the budget.
ATTEMPTS = 5
NO_CAP = 2**62


class Reason(StrEnum):
    CONSENT = "consent"
    QUALIFICATION = "qualification"
    CLOSED = "closed"
    LIMIT_REACHED = "limit_reached"
    FINISHED = "finished"
    ALL_HELD = "all_held"
    WAITING_FOR_OTHER_ROLE = "waiting_for_other_role"
    NOTHING_FOR_YOU = "nothing_for_you"


@dataclass
class Offer:
    task: dict[str, Any] | None
    reason: Reason | None
    earned: int


def asker(worker: Worker, work: Work) -> dict[str, Any]:
    """The values that tell a statement who wants which work."""
    project = worker.project
    return {
        "project": project.pk,
        "worker": worker.pk,
        "kind": str(work.kind),
        "may_start": work.may_start(project),
        "most_topics": math.ceil((project.max_utterances or 0) / project.depth),
    }


def offer(worker: Worker, work: Work, just_read: Standing | None = None) -> Offer:
    """The task that the worker holds, or else a new one. A standing that was `just_read` saves a round trip."""
    project, who = worker.project, asker(worker, work)
    for attempt in range(ATTEMPTS):
        standing: Standing = just_read if just_read and not attempt else sql.standing.first(**who)
        if standing.held_id and standing.held_in_time:
            return Offer(show_task(worker, work, standing.held_id), None, standing.earned)
        if standing.held_id:
            sql.lapse(**who, task=standing.held_id)
        if step := missing_step(worker):
            return Offer(None, Reason(step), standing.earned)
        if not is_open(project):
            return Offer(None, Reason.CLOSED, standing.earned)

        money_left = NO_CAP if project.max_spend is None else project.max_spend - standing.money
        spent = money_left < work.rate(project)
        if at_cap(worker, standing.answered + standing.held_otherwise):
            return Offer(None, Reason.CLOSED if spent else Reason.LIMIT_REACHED, standing.earned)
        # Once the cap is spent, only a slot that someone dropped can still have funds of its own.
        ranges = _columns(*(stretch for stretch in work.ranges(worker, standing) if stretch.urgent or not spent))
        claimed = sql.claim_and_show.first(
            **who,
            **ranges,
            rate=work.rate(project),
            money_left=money_left,
            lease=project.lease_seconds,
            consent_version=worker.consent_version,
            bookmark=standing.bookmark,
        )
        if claimed:
            return Offer(_present(worker, work, claimed), None, standing.earned)

        seen = sql.survey.first(**who, **ranges)
        short = spent or (seen.free_for_me and attempt > 0 and money_left < work.rate(project) * work.largest)
        if seen.holds_one or (short and free_expired_funds(project)):
            continue
        if short:
            return Offer(None, Reason.CLOSED, standing.earned)
        if not seen.free_for_me:
            reason = Reason.ALL_HELD if seen.held_from_me else _why_none(worker, work, standing, who)
            return Offer(None, reason, standing.earned)
    return Offer(None, Reason.ALL_HELD, standing.earned)


def at_cap(worker: Worker, tasks: int) -> bool:
    cap = worker.project.max_tasks if worker.max_tasks is None else worker.max_tasks
    return cap is not None and tasks >= cap


def _why_none(worker: Worker, work: Work, standing: Standing, who: dict[str, Any]) -> Reason:
    theirs = list(work.ranges_of_others(worker, standing))
    mine = list(work.ranges(worker, standing))
    # One look at all of it: between two, an answer could move the last open slot from one role to the other.
    if not sql.work_left.first(**who, **_columns(*mine, *theirs)).any_at_all:
        return Reason.FINISHED
    if mine and sql.work_left.first(**who, **_columns(*theirs)).leads_on:
        return Reason.WAITING_FOR_OTHER_ROLE
    return Reason.NOTHING_FOR_YOU


@lru_cache(maxsize=256)
def _columns(*ranges: Range) -> dict[str, str]:
    """An array literal for each field. PostgreSQL reads one several times as fast as the ARRAY[…] of a list."""
    names = ["queues", *Range._fields[1:]]
    return {name: "{" + ",".join(str(row[index]) for row in ranges) + "}" for index, name in enumerate(names)}


def show_task(worker: Worker, work: Work, task_id: int) -> dict[str, Any]:
    return _present(worker, work, sql.show_task.first(task=task_id))


def _present(worker: Worker, work: Work, task: Any) -> dict[str, Any]:
    context = [{"id": key, "speaker": speaker, "text": text} for key, speaker, text in reversed(task.newest_first)]
    targets = [utterance["id"] for utterance in context[-task.size :]]
    shown = {
        "id": task.id,
        "kind": work.kind,
        "topic": task.topic,
        "expires_at": task.expires_at,
        "context": context,
        **work.describe(worker.project, task.queue, targets),
    }
    return work.complete(worker.project, shown)
