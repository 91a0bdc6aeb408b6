from datetime import timedelta

from django.contrib import messages
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_GET, require_POST

from crowd.audit.rules import CHECKS, audit
from crowd.dashboard.progress import count_progress
from crowd.projects.models import Project
from crowd.web.access import project_page
from crowd.web.recent import render_recent

ACTIVE = timedelta(minutes=15)


@project_page
@require_GET
def overview(request: HttpRequest, project: Project) -> HttpResponseBase:
    context = {"project": project, "active": project.workers.filter(last_answer_at__gt=timezone.now() - ACTIVE).count()}
    return render_recent(
        request, "dashboard/overview.html", "dashboard/progress.html", count_progress, context, live=True
    )


@project_page
@require_GET
def home(request: HttpRequest, project: Project) -> HttpResponseBase:
    return redirect("overview", project.slug)


@project_page
@require_POST
def check_rules(request: HttpRequest, project: Project) -> HttpResponseBase:
    breaches = audit(project)
    for breach in breaches:
        messages.error(request, str(breach))
    if not breaches:
        messages.success(request, f"All {len(CHECKS)} checks of the data, the slots and the ledger pass.")
    return redirect("overview", project.slug)
