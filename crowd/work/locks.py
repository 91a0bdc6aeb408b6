"""Workers share a lock on their project, and whatever changes the slots or budget under them takes it alone.

The order is: reshaping, project, then a worker's or the joining lock, then rows (slot, budget, worker). Whoever shares
the project's lock must commit before taking it alone.
"""

from django.db import connection

from crowd.projects.models import Project

# The first halves of the advisory locks' keys.
PROJECT, WORKER, RESHAPING, JOINING = 1, 2, 3, 4


def lock_reshaping(project: Project) -> None:
    """Keep out removals and other admins' changes until the transaction ends, while workers go on."""
    _lock(RESHAPING, project)


def lock_project(project: Project) -> None:
    """Wait for the answers under way, and keep workers out as well until the transaction ends."""
    lock_reshaping(project)
    _lock(PROJECT, project)


def lock_joining(project: Project) -> None:
    """Keep out other newcomers until the transaction ends."""
    _lock(JOINING, project)


def _lock(name: int, project: Project) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [name, project.pk])
