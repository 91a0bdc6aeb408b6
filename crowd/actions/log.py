"""The log of what admins did.

Pages, the API and commands each say once who is acting. The rule that they share says what was done, in its own
transaction. So a refused or undone change leaves no line, and neither does a rule that a worker or a job set off.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from django.db import transaction
from django.http import HttpResponseBase
from django.utils.http import parse_header_parameters

from crowd.actions.models import Action
from crowd.projects.models import Project

logger = logging.getLogger(__name__)
Subject, Via = Action.Subject, Action.Via


class Actor(NamedTuple):
    admin: str
    via: str


actor: ContextVar[Actor | None] = ContextVar("actor", default=None)


@contextmanager
def acting(admin: str, via: str) -> Iterator[None]:
    earlier = actor.set(Actor(admin, via))
    try:
        yield
    finally:
        actor.reset(earlier)


def record(project: Project | None, subject: Action.Subject, text: str) -> None:
    """`text` stays for good. It names workers by pseudonym, and holds no secret, note or text of theirs."""
    if who := actor.get():
        Action.objects.create(project=project, subject=subject, text=text, **who._asdict())
        fields = {**who._asdict(), "project": project.slug if project else None}
        transaction.on_commit(lambda: logger.info("%s", text, extra=fields))


def record_download(project: Project, response: HttpResponseBase) -> HttpResponseBase:
    if filename := parse_header_parameters(response.get("Content-Disposition", ""))[1].get("filename"):
        record(project, Subject.EXPORTS, f"Downloaded {filename}.")
    return response
