"""When a project gives out work."""

from zoneinfo import ZoneInfo

from django.utils import timezone

from crowd.projects.models import Project


def is_open(project: Project) -> bool:
    if project.state == Project.State.PAUSED:
        return False
    if project.opens_at is None or project.closes_at is None:
        return True
    now = timezone.now().astimezone(ZoneInfo(project.time_zone)).time()
    if project.opens_at < project.closes_at:
        return project.opens_at <= now < project.closes_at
    return now >= project.opens_at or now < project.closes_at
