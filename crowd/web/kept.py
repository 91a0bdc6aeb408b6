"""Figures that are computed again only when the rows behind them have changed."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from django.core.cache import cache
from django.db import connection
from django.db.models import QuerySet

from crowd.accounts.tokens import digest
from crowd.graph.moment import frozen
from crowd.projects.models import Project

KEPT_SECONDS = 24 * 3600
T = TypeVar("T")


def kept(project: Project, name: str, sources: Sequence[QuerySet], compute: Callable[[], T]) -> T:
    """What `compute` gives now. `sources` are `values_list` queries that hold all that it depends on."""
    key = f"kept:{digest(project.salt)}:{name}"
    # One moment for both, or a result could be filed under the fingerprint of other rows.
    with frozen():
        fingerprint = [_fingerprint(source) for source in sources]
        entry = cache.get(key)
        if entry is None or entry[0] != fingerprint:
            entry = fingerprint, compute()
            cache.set(key, entry, KEPT_SECONDS)
    return entry[1]


def _fingerprint(rows: QuerySet) -> tuple:
    """Hashed in the database, in any order. A counter of changes is cheaper, but every answer would wait on it."""
    sql, params = rows.query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT count(*), sum(hash_record_extended(source, 0)) FROM ({sql}) source", params)
        return cursor.fetchone()
