"""The export page: downloads and snapshots."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST

from crowd.errands.errand import start_errand
from crowd.errands.models import Errand
from crowd.errands.pages import errand_page
from crowd.exports.emptiness import why_empty
from crowd.exports.exporting import check_topic, export_download
from crowd.exports.forms import FilterForm
from crowd.exports.prepared import prepare, prepared_download, start_preparing
from crowd.exports.snapshots import delete_snapshot, snapshot_download, snapshot_errand, take_snapshot
from crowd.projects.models import Project
from crowd.web.access import project_page
from crowd.web.recent import is_large
from dialoguegraph.errors import Refused
from dialoguegraph.writing.catalogue import KINDS, TABLE_FORMATS, Export

SUGGESTED_TOPICS = 1_000


@project_page
@require_GET
def exports(request: HttpRequest, project: Project) -> HttpResponse:
    context = {
        "project": project,
        "has_utterances": project.utterances.live().exists(),
        "has_labels": project.judgments.counted().exists(),
        "form": FilterForm(),
        "topics": project.topics.order_by("name").values_list("name", flat=True)[:SUGGESTED_TOPICS],
        "kinds": KINDS,
        "formats": TABLE_FORMATS,
        "snapshots": project.snapshots.order_by("-id"),
    }
    return render(request, "exports/exports.html", context)


@project_page
@require_GET
def export_file(request: HttpRequest, project: Project, kind: str) -> HttpResponseBase:
    form = FilterForm(request.GET)
    if not form.is_valid():
        raise Refused(" ".join(f"{field.label}: {error}" for field in form for error in field.errors))
    export = Export(kind, request.GET.get("format", ""), **form.cleaned_data)
    check_topic(project, export)
    if reason := why_empty(project, export):
        raise Refused(f"There is nothing to download. {reason}")
    if errand := start_preparing(project, export):
        return redirect("prepared_export", project.slug, errand.name)
    return export_download(project, export)


@errand_page(prepare, "Preparing your export")
def prepared_export(request: HttpRequest, project: Project, errand: Errand) -> HttpResponseBase:
    if "download" in request.GET:
        return prepared_download(errand)
    return render(request, "exports/prepared.html", {"project": project, **errand.result()})


@project_page
@require_POST
def new_snapshot(request: HttpRequest, project: Project) -> HttpResponse:
    name = request.POST.get("name", "").strip()
    if is_large(project):
        return redirect("taken_snapshot", project.slug, start_errand(project, snapshot_errand, name=name).name)
    return _announce(request, project, take_snapshot(project, name).name)


@errand_page(snapshot_errand, "Taking a snapshot")
def taken_snapshot(request: HttpRequest, project: Project, errand: Errand) -> HttpResponse:
    return _announce(request, project, errand.result())


def _announce(request: HttpRequest, project: Project, name: str) -> HttpResponse:
    messages.success(request, f"The snapshot {name} holds the project's data as it is now.")
    return redirect("exports", project.slug)


@project_page
@require_GET
def snapshot_file(request: HttpRequest, project: Project, snapshot_id: int) -> StreamingHttpResponse:
    return snapshot_download(get_object_or_404(project.snapshots, pk=snapshot_id))


@project_page
@require_POST
def drop_snapshot(request: HttpRequest, project: Project, snapshot_id: int) -> HttpResponse:
    snapshot = get_object_or_404(project.snapshots, pk=snapshot_id)
    delete_snapshot(snapshot)
    messages.success(request, f"Deleted the snapshot {snapshot.name}.")
    return redirect("exports", project.slug)
