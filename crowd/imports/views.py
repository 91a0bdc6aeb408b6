"""The import page: choose a file, see what was understood, confirm."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from crowd.errands.models import Errand
from crowd.errands.pages import errand_page
from crowd.imports.forms import ConfirmForm, UploadForm
from crowd.imports.kinds import KINDS
from crowd.imports.report import Report
from crowd.imports.uploads import find_upload, import_upload, keep_upload, start_import
from crowd.projects.models import Project
from crowd.web.access import project_page
from dialoguegraph.errors import Refused

SHOWN_ON = {"topics": "topics", "dialogues": "explore", "labels": "agreement"}


@project_page
@require_http_methods(["GET", "HEAD", "POST"])
def imports(request: HttpRequest, project: Project) -> HttpResponse:
    kind = request.GET["kind"] if request.GET.get("kind") in KINDS else "dialogues"
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm(initial={"kind": kind})
    if not form.is_valid():
        return _choose(request, project, form, kind)
    chosen = form.cleaned_data
    path = keep_upload(project, chosen["file"])
    errand = start_import(project, path, chosen["kind"], chosen["format"] or None, False, chosen["file"].name)
    return redirect("import_outcome", project.slug, errand.name)


@project_page
@require_POST
def confirm_import(request: HttpRequest, project: Project) -> HttpResponse:
    form = ConfirmForm(request.POST)
    if not form.is_valid():
        raise Refused("Choose a file first.")
    chosen = form.cleaned_data
    errand = start_import(
        project, find_upload(project, chosen["upload"]), chosen["kind"], chosen["format"] or None, True
    )
    return redirect("import_outcome", project.slug, errand.name)


@errand_page(import_upload, "Working through your file")
def import_outcome(request: HttpRequest, project: Project, errand: Errand) -> HttpResponse:
    chosen = errand.arguments
    try:
        report = Report(**errand.result())
    except Refused as refusal:
        return _choose(request, project, UploadForm(initial=chosen), chosen["kind"], fault=str(refusal))
    if report.stored:
        messages.success(request, " ".join([report.summary, *report.notes]))
        return redirect(SHOWN_ON[report.kind], project.slug)
    confirm = ConfirmForm(initial=chosen)
    context = {"project": project, "report": report, "name": chosen["title"], "confirm": confirm}
    return render(request, "imports/preview.html", context)


def _choose(request: HttpRequest, project: Project, form: UploadForm, kind: str, fault: str = "") -> HttpResponse:
    context = {"project": project, "form": form, "kind": kind, "kinds": KINDS, "fault": fault}
    return render(request, "imports/choose.html", context)
