"""Projects kept in memory, so that a worker's request need not load its own."""

from functools import lru_cache

from crowd.projects.models import Project


@lru_cache(maxsize=64)
def project_at(project_id: int, version: str) -> Project:
    """The project at this version of its row, or a later one. It is shared between requests: do not change it."""
    return Project.objects.get(pk=project_id)
