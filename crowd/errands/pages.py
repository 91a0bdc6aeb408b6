"""What an admin sees while an errand runs."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_GET
from django_htmx.http import HttpResponseClientRefresh

from crowd.errands.errand import find_errand
from crowd.projects.models import Project
from crowd.web.access import View, project_page


def errand_page(work: Callable[..., Any], title: str) -> Callable[[View], View]:
    """Show the progress of an errand that does `work`, and once it has ended call `view(request, project, errand)`."""

    def decorate(view: View) -> View:
        @project_page
        @require_GET
        @wraps(view)
        def page(request: HttpRequest, project: Project, errand_name: str) -> HttpResponseBase:
            errand, is_poll = find_errand(project, work, errand_name), "HX-Request" in request.headers
            if not errand.is_running:
                return HttpResponseClientRefresh() if is_poll else view(request, project, errand)
            context = {"project": project, "title": title, "progress": errand.progress}
            return render(request, "errands/progress.html" if is_poll else "errands/waiting.html", context)

        return page

    return decorate
