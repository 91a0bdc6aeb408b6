from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from crowd.accounts.models import Admin
from crowd.actions.models import Action
from crowd.actions.reading import find_actions
from crowd.projects.models import Project
from crowd.web.access import admin_page, project_page

ACTIONS_PER_PAGE = 100


@admin_page
@require_safe
def all_actions(request: HttpRequest, admin: Admin) -> HttpResponse:
    return _show(request, admin, None)


@project_page
@require_safe
def project_actions(request: HttpRequest, project: Project) -> HttpResponse:
    return _show(request, request.admin, project)  # type: ignore[attr-defined]


def _show(request: HttpRequest, admin: Admin, project: Project | None) -> HttpResponse:
    filters = {name: request.GET.get(name, "").strip() for name in ("subject", "search")}
    page = Paginator(find_actions(admin, project, **filters), ACTIONS_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "project": project,
        "page": page,
        "subjects": Action.Subject.choices,
        "zone": timezone.get_current_timezone_name(),
        **filters,
    }
    return render(request, "actions/actions.html", context)
