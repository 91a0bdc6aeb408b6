"""A project's settings as people give them: amounts in major units, and a depth with one branching number or many."""

import re
from typing import Any

from crowd.pay.money import to_major, to_minor
from crowd.projects.models import AMOUNTS, Project
from crowd.projects.setup import spread_branching
from dialoguegraph.errors import Refused

# The settings that are stored just as they are given.
PLAIN = [
    *("title", "language", "state", "instructions", "exit_questionnaire"),
    *("max_utterances", "max_length", "lease_seconds", "raters", "reviewers", "gold_every"),
    *("currency", "time_zone", "opens_at", "closes_at", "max_tasks", "hold_flagged"),
]


def terms_of(project: Project) -> dict[str, Any]:
    terms = {name: getattr(project, name) for name in ["slug", *PLAIN, *AMOUNTS, "depth", "own_acts", "word_list"]}
    amounts = {name: str(to_major(terms[name], project.currency)) for name in AMOUNTS if terms[name] is not None}
    return {**terms, **amounts, "branching": _shortest(project.branching)}


def fields_from(terms: dict[str, Any], project: Project) -> dict[str, Any]:
    """The model's fields for some terms. The project supplies the currency, depth or branching that they leave out."""
    fields = dict(terms)
    if "currency" in terms:
        fields["currency"] = terms["currency"].upper()
    for name in AMOUNTS:
        if terms.get(name) is not None:
            fields[name] = to_minor(terms[name], fields.get("currency", project.currency), field=name)
    if terms.keys() & {"depth", "branching"}:
        branching = terms.get("branching", _shortest(project.branching))
        depth = fields.pop("depth", project.depth if len(branching) == 1 else None)
        fields["branching"] = spread_branching(branching, depth)
    return fields


def parse_branching(text: str) -> list[int]:
    numbers = re.split(r"[\s,，、]+", text.strip())
    if not all(number.isdecimal() and len(number) < 10 for number in numbers):
        raise Refused(f"Write the branching as 3, or as one number a turn like 3,2,1, not “{text}”.", field="branching")
    return [int(number) for number in numbers]


def _shortest(branching: list[int]) -> list[int]:
    return branching[:1] if len(set(branching)) == 1 else branching
