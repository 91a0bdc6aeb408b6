"""Fitting imported labels to a project's acts."""

import copy

import pyarrow.compute as pc

from crowd.imports.people import ACT_COLUMN
from crowd.labelling.models import ACT_QUESTIONS
from crowd.labelling.scheme import act_names
from crowd.projects.checks import check_settings
from crowd.projects.models import Project
from crowd.projects.setup import change_project
from dialoguegraph.errors import Refused
from dialoguegraph.reading.rows import Rows, as_mask
from dialoguegraph.reading.spelling import spelled_as, unify


def fit_scheme(project: Project, rows: Rows, from_export: bool) -> tuple[Rows, list[str]]:
    """The labels as the scheme spells them, and the names of a new scheme if the project takes one from them."""
    names = act_names(project)
    spelled = spelled_as(rows["label"], names)
    outside = as_mask(spelled.is_null())
    if outside.any() and (in_use := _open_scheme(project, from_export)) is not None:
        rows = unify(rows, "label")
        names = sorted(in_use | set(pc.unique(rows["label"]).to_pylist()))
        _check_scheme(project, names)
        return rows, names
    rows.refuse_any(
        outside,
        lambda at: (
            f"the label {rows.value('label', at)} is not one of the project's acts ({', '.join(names)}). "
            "Correct it, or add the act in the project's settings."
        ),
    )
    return rows.with_columns(label=spelled), []


def adopt_scheme(project: Project, names: list[str]) -> None:
    """Call this last: a change of settings holds the workers off until the transaction ends."""
    change_project(project, own_acts=_as_acts(names))


def _as_acts(names: list[str]) -> list[dict[str, str]]:
    return [{"name": name} for name in names]


def _check_scheme(project: Project, names: list[str]) -> None:
    trial = copy.copy(project)
    trial.own_acts = _as_acts(names)
    try:
        check_settings(trial)
    except Refused as refusal:
        raise Refused(f"The file's {len(names):,} different labels cannot be the project's acts. {refusal}") from None


def _open_scheme(project: Project, from_export: bool) -> set[str] | None:
    """The acts in use if labels may still decide the scheme, else None.

    They may until the project has labels or a scheme that someone chose. Exported dialogues do not close the matter
    for the exported labels that follow them: an act that never won a consensus is only in the labels.
    """
    labels = project.judgments.filter(question__in=ACT_QUESTIONS)
    deciding = labels.exclude(worker__pseudonym=ACT_COLUMN) if from_export else labels
    if deciding.exists() or project.rulings.exists():
        return None
    in_use = set(labels.values_list("choice", flat=True).distinct())
    return in_use if project.own_acts in ([], _as_acts(sorted(in_use))) else None
