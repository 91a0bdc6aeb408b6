"""Who may read which part of the action log."""

from django.db.models import Q, QuerySet

from crowd.accounts.admins import projects_of
from crowd.accounts.models import Admin
from crowd.actions.models import Action
from crowd.graph.text import check_text
from crowd.projects.models import Project


def find_actions(admin: Admin, project: Project | None, subject: str = "", search: str = "") -> QuerySet[Action]:
    """Newest first. What concerns the whole installation is for the owner alone."""
    actions = Action.objects.all() if admin.is_owner else Action.objects.filter(project__in=projects_of(admin))
    if project:
        actions = actions.filter(project=project)
    if check_text(subject, "subject"):
        actions = actions.filter(subject=subject)
    if check_text(search, "search"):
        actions = actions.filter(Q(text__icontains=search) | Q(admin__icontains=search))
    return actions.prefetch_related("project").order_by("-pk")
