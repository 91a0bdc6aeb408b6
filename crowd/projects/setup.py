"""Creating a project and changing its settings."""

from typing import Any

from django.db import IntegrityError, transaction

from crowd.actions.changes import describe_changes
from crowd.actions.log import Subject, record
from crowd.labelling.models import ACT_QUESTIONS
from crowd.labelling.scheme import act_names
from crowd.projects.checks import check_settings
from crowd.projects.models import Project
from crowd.work.budget import recount_budget, require_within_caps
from crowd.work.locks import lock_project
from crowd.work.models import Budget, Kind
from crowd.work.upkeep import refresh_slots
from crowd.writing.openers import reopen_openers
from dialoguegraph.errors import Refused

DEFAULT_DEPTH = 8
DEFAULT_BRANCHING = 3
MAX_DEPTH = 100


def blank_project(**fields: Any) -> Project:
    return Project(**{"branching": [DEFAULT_BRANCHING] * DEFAULT_DEPTH, **fields})


def find_project(slug: str) -> Project:
    project = Project.objects.filter(slug=slug).first()
    if project is None:
        known = ", ".join(Project.objects.order_by("slug").values_list("slug", flat=True)) or "none yet"
        raise Refused(f"There is no project “{slug}”. Projects: {known}.")
    return project


def spread_branching(branching: list[int], depth: int | None) -> list[int]:
    """One number per turn, from one number for all turns or from one each."""
    if depth is not None and not 1 <= depth <= MAX_DEPTH:
        raise Refused(f"The depth must be between 1 and {MAX_DEPTH}.", field="depth")
    if len(branching) == 1:
        return branching * (depth or DEFAULT_DEPTH)
    if depth not in (None, len(branching)):
        raise Refused(f"Give one branching number, or one for each of the {depth} turns.", field="branching")
    return branching


@transaction.atomic
def create_project(slug: str, **fields: Any) -> Project:
    project = blank_project(slug=slug, **fields)
    check_settings(project)
    try:
        project.save()
    except IntegrityError:
        raise Refused(f"There is already a project “{slug}”.", field="slug") from None
    Budget.objects.create(project=project)
    record(project, Subject.SETTINGS, "Created the project.")
    return project


@transaction.atomic
def change_project(project: Project, **fields: Any) -> Project:
    """Change some settings, unless work already done depends on them."""
    lock_project(project)
    stored = Project.objects.get(pk=project.pk)
    changed = {name for name, value in fields.items() if getattr(stored, name) != value}
    for name in changed:
        setattr(stored, name, fields[name])
    check_settings(stored)
    _protect_past_work(stored, changed)
    stored.save(update_fields=changed)
    if "branching" in changed:
        reopen_openers(stored)
    if "hold_flagged" in changed:
        refresh_slots(stored)
    if changed & {"max_utterances", "max_spend"}:
        recount_budget(stored)
        require_within_caps(stored)
    if changed:
        shown = {name: getattr(stored, name) for name in changed}
        record(project, Subject.SETTINGS, f"Changed {describe_changes(shown, stored.currency)}.")
    project.refresh_from_db()
    return project


def _protect_past_work(project: Project, changed: set[str]) -> None:
    if "slug" in changed:
        raise Refused("A project's short name cannot change: workers' links hold it.", field="slug")
    if "branching" in changed and project.tasks.filter(kind=Kind.WRITE).exists():
        raise Refused("Depth and branching cannot change once writing has begun.", field="branching")
    if "currency" in changed and (project.entries.exists() or project.tasks.filter(price__gt=0).exists()):
        raise Refused("The currency cannot change once paid work has begun.", field="currency")
    if "own_acts" in changed:
        labels = project.judgments.filter(question__in=ACT_QUESTIONS).values_list("choice")
        in_use = {act for (act,) in labels.union(project.rulings.values_list("act"))}
        if dropped := sorted(in_use - set(act_names(project))):
            raise Refused(f"These acts are in use and must stay: {', '.join(dropped)}.", field="own_acts")
