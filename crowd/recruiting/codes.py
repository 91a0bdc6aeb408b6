"""Completion codes: what a worker takes back to a marketplace, and checking the ones that come back."""

import secrets
import string
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlencode

from crowd.accounts.models import Link
from crowd.projects.models import Project
from crowd.recruiting.models import Entrance, Visit

# No 0, O, 1, I or L, which people mistake for each other.
ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
LETTERS = ALPHABET.lstrip(string.digits)
PROLIFIC_RETURN = "https://app.prolific.com/submissions/complete"


class Completion(NamedTuple):
    code: str
    tasks_left: int
    return_url: str


@dataclass
class CheckedCode:
    code: str
    status: str
    worker: str | None = None
    tasks: int | None = None
    blocked: bool | None = None


def new_code() -> str:
    """It starts with a letter, so that no spreadsheet takes it for a number."""
    return secrets.choice(LETTERS) + "".join(secrets.choice(ALPHABET) for _ in range(9))


def completion_of(link: Link) -> Completion | None:
    """How this link's visit ends if the worker stops now. None if they came by a personal link."""
    visit = Visit.objects.select_related("entrance").filter(link=link.pk).first()
    if visit is None:
        return None
    entrance = visit.entrance
    tasks_left = max(0, entrance.min_tasks - (link.worker.answered - visit.answered_before))
    code = entrance.no_work_code if tasks_left else entrance.completion_code
    returns = code and entrance.kind == Entrance.Kind.PROLIFIC
    url = f"{PROLIFIC_RETURN}?{urlencode({'cc': code})}" if returns else ""
    return Completion(code, tasks_left if entrance.completion_code else 0, url)


def check_codes(project: Project, typed: Iterable[str | None]) -> list[CheckedCode]:
    """Call each code valid, unknown or reused. Of those who hand in the same code, the first counts."""
    visits = Visit.objects.filter(entrance__project=project, entrance__kind=Entrance.Kind.ONE_USE)
    owners = {
        visit.entrance.completion_code: visit.link.worker for visit in visits.select_related("entrance", "link__worker")
    }
    checked, seen = [], set()
    for text in typed:
        # An IME yields full-width letters.
        code = unicodedata.normalize("NFKC", text or "").strip().upper()
        if worker := owners.get(code):
            status = "reused" if code in seen else "valid"
            checked.append(CheckedCode(code, status, worker.pseudonym, worker.answered, worker.blocked))
            seen.add(code)
        else:
            checked.append(CheckedCode(code, "unknown"))
    return checked
