"""Addresses at which people join by themselves: open links, Prolific studies and one-use links."""

import re
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.signing import BadSignature, Signer
from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce, Now
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from crowd.accounts.links import MAX_INVITATIONS
from crowd.accounts.models import Link, Worker
from crowd.accounts.tokens import digest
from crowd.actions.changes import describe_changes
from crowd.actions.log import Subject, record
from crowd.graph.text import count_of
from crowd.projects.models import Project
from crowd.recruiting.codes import new_code
from crowd.recruiting.models import Entrance, Visit
from crowd.work.locks import lock_joining
from dialoguegraph.errors import Refused

PROLIFIC_IDS = ["PROLIFIC_PID", "STUDY_ID", "SESSION_ID"]
LINK_NAMES = {"open": "open link", "prolific": "Prolific link", "one_use": "one-use link"}
# A writer who has been silent for longer does not count when roles are balanced.
ACTIVE_FOR = timedelta(days=1)


@transaction.atomic
def open_entrances(project: Project, kind: str, count: int = 1, **fields: Any) -> list[Entrance]:
    """Make one open link or Prolific study, or `count` one-use links, each with a completion code of its own."""
    if kind == Entrance.Kind.ONE_USE:
        if not 1 <= count <= MAX_INVITATIONS:
            raise Refused(f"Make between 1 and {MAX_INVITATIONS:,} links at a time.", field="count")
        rows = [fields | {"max_joins": 1, "min_tasks": 0, "completion_code": new_code()} for _link in range(count)]
    elif count != 1:
        raise Refused("Only one-use links are made several at a time. Set max_joins instead.", field="count")
    elif kind == Entrance.Kind.PROLIFIC and not fields.get("completion_code"):
        raise Refused("Give the completion code that Prolific shows for your study.", field="completion_code")
    else:
        rows = [fields]
    record(project, Subject.PEOPLE, f"Made {count_of(count, LINK_NAMES[kind])}.")
    return Entrance.objects.bulk_create(Entrance(project=project, kind=kind, **row) for row in rows)


def change_entrance(entrance: Entrance, **fields: Any) -> None:
    """Close or reopen an entrance, or move its cap. Those who have joined are not affected."""
    if entrance.kind == Entrance.Kind.ONE_USE and fields.get("max_joins", 1) != 1:
        raise Refused("A one-use link admits one person.", field="max_joins")
    Entrance.objects.filter(pk=entrance.pk).update(**fields)
    entrance.refresh_from_db()
    if fields:
        text = f"Changed {LINK_NAMES[entrance.kind]} {entrance.pk}: {describe_changes(fields)}."
        record(entrance.project, Subject.PEOPLE, text)


def unused_links(project: Project) -> QuerySet[Entrance]:
    return project.entrances.filter(kind=Entrance.Kind.ONE_USE, joins=0, closed=False).order_by("pk")


def close_unused_links(project: Project) -> None:
    if closed := unused_links(project).update(closed=True):
        record(project, Subject.PEOPLE, f"Closed {count_of(closed, 'unused one-use link')}.")


def entrance_url(entrance: Entrance) -> str:
    url = settings.PUBLIC_URL + reverse("enter", args=[_signer().sign(entrance.nonce.hex)])
    if entrance.kind == Entrance.Kind.PROLIFIC:
        return url + "?" + "&".join(name + "={{%" + name + "%}}" for name in PROLIFIC_IDS)
    return url


def find_entrance(key: str) -> Entrance | None:
    try:
        return Entrance.objects.select_related("project").filter(nonce=_signer().unsign(key)).first()
    except BadSignature:
        return None


def _signer() -> Signer:
    return Signer(sep=".", salt="entrance nonce")


def identify(entrance: Entrance, query: Mapping[str, Any], browser: str) -> tuple[str, str]:
    """The visit's token, and the Prolific participant if there is one.

    The token follows from who is asking, so a double click or a return finds the same visit.
    """
    participant, marks = "", [browser]
    if entrance.kind == Entrance.Kind.PROLIFIC:
        marks = [query.get(name, "") for name in PROLIFIC_IDS]
        if not all(re.fullmatch(r"[0-9A-Za-z][0-9A-Za-z_-]{0,63}", mark) for mark in marks):
            raise Refused(_("This link lacks your Prolific IDs. Open the study from Prolific, which fills them in."))
        participant = marks[0]
    return salted_hmac("visit", " ".join([entrance.nonce.hex, *marks]), algorithm="sha256").hexdigest(), participant


def check_admission(entrance: Entrance, token: str, participant: str) -> tuple[Worker | None, bool]:
    """The worker who is asking, if known, and whether this visit has begun. Refuses one who may not enter."""
    if link := Link.objects.filter(digest=digest(token)).first():
        if link.revoked:
            raise Refused(_("Your link has been withdrawn. Ask the person who runs the project for a new one."))
        return link.worker, True
    participants = entrance.project.workers.filter(links__visit__participant=participant)
    worker = participants.first() if participant else None
    if entrance.kind == Entrance.Kind.ONE_USE and entrance.joins:
        raise Refused(_("This link has been used. If that was you, open it in the same browser as before."))
    if entrance.closed or (worker is None and entrance.joins >= entrance.max_joins):
        raise Refused(_("This project is not taking more people at the moment."))
    return worker, False


@transaction.atomic
def admit(entrance: Entrance, token: str, participant: str = "") -> Worker:
    """Begin a visit under this token, or resume it."""
    # One arrival at a time in the whole project, or two could take the same role or the last place.
    lock_joining(entrance.project)
    entrance.refresh_from_db(fields=["joins", "max_joins", "closed"])
    worker, begun = check_admission(entrance, token, participant)
    if worker and begun:
        return worker
    if worker is None:
        worker = Worker(project=entrance.project, role=Worker.Role.ANNOTATOR, outside_id=participant)
        Entrance.objects.filter(pk=entrance.pk).update(joins=F("joins") + 1)
    # Someone who returns through another study keeps their role in writing, and gains what this one offers.
    if worker.role in (Worker.Role.ANNOTATOR, Worker.Role.RATER):
        worker.role = _short_role(entrance.project) if entrance.role == Entrance.Role.BALANCED else entrance.role
    worker.judges |= entrance.duties["judges"]
    worker.rates |= entrance.duties["rates"]
    worker.save(update_fields=["role", "judges", "rates"] if worker.pk else None)
    link = worker.links.create(digest=digest(token), earned_before=worker.earned)
    Visit.objects.create(link=link, entrance=entrance, participant=participant, answered_before=worker.answered)
    return worker


def _short_role(project: Project) -> str:
    """The role with fewer active writers. B gets a tie, as it has the first turn."""
    seen = project.workers.filter(blocked=False).alias(seen_at=Coalesce("last_answer_at", "created_at"))
    active = seen.filter(seen_at__gt=Now() - ACTIVE_FOR)
    return min([Worker.Role.B, Worker.Role.A], key=lambda role: active.filter(role=role).count())
