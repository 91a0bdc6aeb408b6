"""Further admins of a project."""

from django.db import transaction
from django.db.models import QuerySet

from crowd.accounts.admins import sign_in_link
from crowd.accounts.models import Admin
from crowd.actions.log import Subject, record
from crowd.projects.models import Project
from dialoguegraph.errors import Refused


def team_of(project: Project) -> QuerySet[Admin]:
    return project.admins.filter(is_owner=False).order_by("pk")


@transaction.atomic
def add_admin(project: Project, name: str, by: Admin) -> tuple[Admin, str]:
    """Let someone run the project, and make their sign-in link.

    A known name gets that admin a new link, which opens all their projects. So only the owner may ask for one.
    """
    admin = Admin.objects.filter(name=name).first()
    if admin and admin.is_owner:
        raise Refused("The owner already runs every project.", field="name")
    if admin and not by.is_owner:
        raise Refused("That name is taken. Choose another, or ask the owner to add that admin.", field="name")
    admin = admin or Admin.objects.create(name=name)
    project.admins.add(admin)
    record(project, Subject.ACCESS, f"Added the admin {admin.name}.")
    return admin, sign_in_link(admin)


@transaction.atomic
def remove_admin(project: Project, admin: Admin) -> None:
    """An admin who is left with no project is deleted, and their links and tokens with them."""
    project.admins.remove(admin)
    record(project, Subject.ACCESS, f"Removed the admin {admin.name}.")
    if not admin.projects.exists():
        admin.delete()
