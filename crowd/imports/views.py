"""The import page: choose a file, see what was understood, confirm."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from crowd.imports.apart import import_apart
from crowd.imports.forms import ConfirmForm, UploadForm
from crowd.imports.kinds import KINDS
from crowd.imports.uploads import find_upload, keep_upload
from crowd.projects.models import Project
from crowd.web.access import project_page
from dialoguegraph.errors import Refused


@project_page
@require_http_methods(["GET", "HEAD", "POST"])
def imports(request: HttpRequest, project: Project) -> HttpResponse:
    kind = request.GET["kind"] if request.GET.get("kind") in KINDS else "dialogues"
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm(initial={"kind": kind})
    if form.is_valid():
        try:
            return _preview(request, project, form)
        except Refused as refusal:
            form.add_error("file", str(refusal))
    return render(request, "imports/choose.html", {"project": project, "form": form, "kind": kind, "kinds": KINDS})


def _preview(request: HttpRequest, project: Project, form: UploadForm) -> HttpResponse:
    chosen = form.cleaned_data
    path = keep_upload(project, chosen["file"])
    try:
        report = import_apart(project.slug, chosen["kind"], path, chosen["format"] or None, store=False)
    except Refused:
        path.unlink()
        raise
    confirm = ConfirmForm(initial={"kind": chosen["kind"], "format": chosen["format"], "upload": path.name})
    context = {"project": project, "report": report, "name": chosen["file"].name, "confirm": confirm}
    return render(request, "imports/preview.html", context)


@project_page
@require_POST
def confirm_import(request: HttpRequest, project: Project) -> HttpResponse:
    form = ConfirmForm(request.POST)
    if not form.is_valid():
        raise Refused("Choose a file first.")
    chosen = form.cleaned_data
    path = find_upload(project, chosen["upload"])
    try:
        report = import_apart(project.slug, chosen["kind"], path, chosen["format"] or None)
    finally:
        path.unlink(missing_ok=True)
    messages.success(request, " ".join([report.summary, *report.notes]))
    return redirect("imports", project.slug)
