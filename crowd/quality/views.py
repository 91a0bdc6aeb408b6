from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_GET, require_POST

from crowd.graph.text import check_text, count_of
from crowd.projects.models import Project
from crowd.quality import moderation
from crowd.quality.models import Flag
from crowd.quality.standings import count_standings
from crowd.web.access import go_back, project_page
from crowd.web.recent import render_recent

DONE = {"keep": "Kept", "remove": "Removed", "restore": "Restored"}


@project_page
@require_GET
def queue(request: HttpRequest, project: Project) -> HttpResponseBase:
    filters = {name: check_text(request.GET.get(name, ""), name) for name in ["reason", "worker"]}
    context = {
        "project": project,
        "utterances": moderation.flagged(project, **filters),
        "reasons": [choice for choice in Flag.Reason.choices if choice[0] not in Flag.REMOVALS],
        "page_size": moderation.QUEUE_PAGE,
        **filters,
    }
    return render(request, "quality/queue.html", context)


@project_page
@require_GET
def removed(request: HttpRequest, project: Project) -> HttpResponseBase:
    worker = check_text(request.GET.get("worker", ""), "worker")
    page = Paginator(moderation.removed(project, worker), moderation.QUEUE_PAGE).get_page(request.GET.get("page"))
    return render(request, "quality/removed.html", {"project": project, "page": page, "worker": worker})


@project_page
@require_GET
def standings(request: HttpRequest, project: Project) -> HttpResponseBase:
    context = {"project": project}
    return render_recent(request, "quality/standings.html", "quality/standings_table.html", count_standings, context)


@project_page
@require_POST
def decide(request: HttpRequest, project: Project) -> HttpResponseBase:
    decision = request.POST.get("decision", "")
    keys = [check_text(key, "ids") for key in request.POST.getlist("ids")]
    _tell(request, moderation.decide(project, decision, keys), decision)
    return go_back(request)


@project_page
@require_POST
def decide_on_work(request: HttpRequest, project: Project, pseudonym: str, decision: str) -> HttpResponseBase:
    worker = get_object_or_404(project.workers, pseudonym=pseudonym)
    _tell(request, moderation.WORK_DECISIONS[decision](worker), decision)
    return go_back(request)


def _tell(request: HttpRequest, affected: moderation.Affected, decision: str) -> None:
    text = f"{DONE[decision]} {count_of(affected.utterances, 'utterance')}"
    if affected.judgments:
        text += f" and {count_of(affected.judgments, 'label')} or review{pluralize(affected.judgments)}"
    messages.success(request, text + (", counting replies below. Pay is unchanged." if decision == "remove" else "."))
    if affected.not_restored:
        messages.warning(request, f"{affected.not_restored:,} stayed removed, as others have done that work since.")
