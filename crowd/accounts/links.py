"""Workers' personal links."""

from typing import NamedTuple

from django.conf import settings
from django.db import transaction

from crowd.accounts.models import Link, Worker, duties_of
from crowd.accounts.tokens import digest, new_token
from crowd.actions.log import Subject, record
from crowd.graph.text import count_of
from crowd.projects.models import Project
from crowd.projects.versions import project_at
from crowd.work import sql
from dialoguegraph.errors import Refused

INVITED_ROLES = [role for role in Worker.Role if role != Worker.Role.IMPORTED]
MAX_INVITATIONS = 10_000


class Invitation(NamedTuple):
    worker: Worker
    url: str
    token: str


@transaction.atomic
def invite(project: Project, role: str, count: int = 1, judges: bool = False) -> list[Invitation]:
    if role not in INVITED_ROLES:
        raise Refused(f"The role must be one of {', '.join(INVITED_ROLES)}.", field="role")
    if not 1 <= count <= MAX_INVITATIONS:
        raise Refused(f"Invite between 1 and {MAX_INVITATIONS:,} people at a time.", field="count")
    duties = duties_of(role, judges)
    workers = Worker.objects.bulk_create(Worker(project=project, role=role, **duties) for _ in range(count))
    invitations = [_invitation(worker) for worker in workers]
    Link.objects.bulk_create(Link(worker=worker, digest=digest(token)) for worker, _, token in invitations)
    record(project, Subject.PEOPLE, f"Invited {count_of(count, 'worker')} in the role {role}.")
    return invitations


def new_link(worker: Worker, **fields: object) -> Invitation:
    invitation = _invitation(worker)
    worker.links.create(digest=digest(invitation.token), **fields)
    return invitation


def _invitation(worker: Worker) -> Invitation:
    token = new_token()
    return Invitation(worker, f"{settings.PUBLIC_URL}/join/{token}", token)


def find_link(token: str) -> Link | None:
    """The unrevoked link with this token, with its worker and project. The project is shared: do not change it."""
    found = sql.find_link(digest(token))
    if found is None:
        return None
    link, project_version = found
    link.worker.project = project_at(link.worker.project_id, project_version)
    return link
