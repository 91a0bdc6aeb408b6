"""Figures that take a pass over a whole project. A small project's are current; a large one's are kept a while."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypeVar

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from crowd.accounts.tokens import digest
from crowd.projects.models import Project

Figures = TypeVar("Figures")

SMALL_PROJECT = 20_000
# A page that is left open spends about a thirtieth of one core on counting.
REST_PER_SECOND_OF_WORK = 30


@dataclass
class Recent(Generic[Figures]):
    figures: Figures
    # Null when they are current.
    counted_at: datetime | None = None


def is_large(project: Project) -> bool:
    # In an index's order, so that other projects' rows are never read.
    tables = project.judgments.order_by("question", "worker_id"), project.utterances.order_by("root_id", "pk")
    return any(rows.values_list("project_id")[SMALL_PROJECT : SMALL_PROJECT + 1] for rows in tables)


def recent(project: Project, count: Callable[[Project], Figures], *, wait: bool) -> Recent[Figures] | None:
    """The figures of `count`. Without `wait`, a large project gives the last ones that it has, if any."""
    if not is_large(project):
        return Recent(count(project))
    key = f"{digest(project.salt)}.{count.__module__}.{count.__name__}"
    kept, good_until = cache.get(key, (None, 0))
    if wait and good_until < time.time():
        started = time.time()
        kept = Recent(count(project), timezone.now())
        cache.set(key, (kept, time.time() + (time.time() - started) * REST_PER_SECOND_OF_WORK), timeout=86_400)
    return kept


def render_recent(
    request: HttpRequest,
    page: str,
    part: str,
    count: Callable[[Project], Any],
    context: dict[str, Any],
    live: bool = False,
) -> HttpResponse:
    """A page that includes "parts/recent.html" and never waits for a long count: htmx fetches that part afterwards."""
    follow_up = "HX-Request" in request.headers
    found = recent(context["project"], count, wait=follow_up)
    refresh = "every 10s" if live else ""
    if not follow_up and (found is None or found.counted_at):
        refresh = "load"
    context = {**context, "recent": found, "part": part, "refresh": refresh}
    return render(request, "parts/recent.html" if follow_up else page, context)
