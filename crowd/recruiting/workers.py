"""What an admin can do about one worker."""

from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Now

from crowd.accounts.links import Invitation, new_link
from crowd.accounts.models import Link, Worker
from crowd.actions.changes import describe_changes
from crowd.actions.log import Subject, record
from crowd.projects.models import Project
from crowd.recruiting.models import Erasure, Visit
from crowd.work.locks import lock_project
from crowd.work.models import Slot
from dialoguegraph.errors import Refused

# What `change_worker` may set.
CHANGEABLE = ["outside_id", "judges", "rates", "max_tasks", "qualified", "blocked"]


def roster(project: Project) -> QuerySet[Worker]:
    """The project's workers, with whether each `has_link` that works and whether they are `erased`."""
    return project.workers.annotate(
        has_link=Exists(Link.objects.filter(worker=OuterRef("pk"), revoked=False)),
        erased=Exists(Erasure.objects.filter(worker=OuterRef("pk"))),
    )


def present_invitation(invitation: Invitation) -> dict[str, str]:
    return {"worker": invitation.worker.pseudonym, "url": invitation.url, "token": invitation.token}


@transaction.atomic
def change_worker(worker: Worker, **fields: Any) -> None:
    _require_reachable(worker)
    if worker.role == Worker.Role.ANNOTATOR and fields.get("judges") is False:
        raise Refused("An annotator always labels and reviews. Block them to stop their work.", field="judges")
    if worker.role == Worker.Role.RATER and fields.get("rates") is False:
        raise Refused("A rater always takes part in studies. Block them to stop their work.", field="rates")
    if fields.get("blocked"):
        _end_leases(worker)
    Worker.objects.filter(pk=worker.pk).update(**fields)
    if fields:
        record(worker.project, Subject.PEOPLE, f"Changed {worker.pseudonym}: {describe_changes(fields)}.")


def _end_leases(worker: Worker) -> None:
    """Let the worker's leases run out now, so that others get their slots."""
    lock_project(worker.project)
    in_hand = worker.tasks.in_hand()
    Slot.objects.filter(pk__in=in_hand.values("slot"), holder=worker).update(leased_until=Now())
    in_hand.update(expires_at=Now())


def revoke_links(worker: Worker) -> None:
    if worker.links.filter(revoked=False).update(revoked=True):
        record(worker.project, Subject.PEOPLE, f"Revoked the links of {worker.pseudonym}.")


@transaction.atomic
def renew_link(worker: Worker) -> Invitation:
    """Replace the worker's links with a new one, which carries on their latest visit and so its completion code."""
    _require_reachable(worker)
    revoke_links(worker)
    visit = Visit.objects.filter(link__worker=worker).order_by("pk").last()
    invitation = new_link(worker)
    if visit:
        link = worker.links.filter(revoked=False)
        link.update(earned_before=visit.link.earned_before, created_at=visit.link.created_at)
        visit.link = link.get()
        visit.save(update_fields=["link"])
    record(worker.project, Subject.PEOPLE, f"Made a new link for {worker.pseudonym}.")
    return invitation


def _require_reachable(worker: Worker) -> None:
    if worker.role == Worker.Role.IMPORTED:
        raise Refused("This person is known only from an imported file, and does no work here.")
    if Erasure.objects.filter(worker=worker).exists():
        raise Refused("This worker has been erased. Invite them again as a new worker.")
