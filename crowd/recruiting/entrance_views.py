"""The admin's pages about how people join by themselves: open links, Prolific and one-use links."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.contrib import messages
from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crowd.projects.models import Project
from crowd.recruiting import forms
from crowd.recruiting.codes import check_codes
from crowd.recruiting.entrances import change_entrance, close_unused_links, entrance_url, open_entrances, unused_links
from crowd.recruiting.files import csv_download
from crowd.recruiting.models import Entrance
from crowd.recruiting.reach import links_are_local
from crowd.web.access import project_page
from crowd.web.forms import posted, refusals_on
from dialoguegraph.errors import Refused

SHOWN_CODES = 1_000


@project_page
def shared_links(request: HttpRequest, project: Project) -> HttpResponse:
    kinds = {Entrance.Kind.OPEN: forms.OpenLinkForm, Entrance.Kind.PROLIFIC: forms.ProlificForm}
    bound = {kind: form(posted(request, kind), prefix=kind) for kind, form in kinds.items()}
    for kind, form in bound.items():
        if form.is_valid():
            with refusals_on(form):
                open_entrances(project, kind, **form.cleaned_data)
                return redirect("shared_links", project.slug)
    entrances = project.entrances.filter(kind__in=kinds).order_by("-pk")
    context = {
        "project": project,
        "forms": bound,
        "entrances": [(entrance, entrance_url(entrance)) for entrance in entrances],
        "links_are_local": links_are_local(),
    }
    return render(request, "recruiting/shared_links.html", context)


@project_page
@require_POST
def change_shared_link(request: HttpRequest, project: Project, entrance_id: int) -> HttpResponse:
    entrance = get_object_or_404(project.entrances.all(), pk=entrance_id)
    form = forms.EntranceForm(request.POST)
    if not form.is_valid():
        raise Refused(f"Most people: {form.errors['max_joins'][0]}")
    change_entrance(entrance, **form.cleaned_data)
    messages.success(request, "The changes are saved.")
    return redirect("shared_links", project.slug)


@project_page
def marketplace(request: HttpRequest, project: Project) -> HttpResponseBase:
    if "close" in request.POST:
        close_unused_links(project)
        messages.success(request, "The unused links no longer work.")
        return redirect("marketplace", project.slug)
    links_form = forms.OneUseForm(posted(request, "make"))
    if links_form.is_valid():
        open_entrances(project, Entrance.Kind.ONE_USE, **links_form.cleaned_data)
        messages.success(request, "The links are ready to download.")
        return redirect("marketplace", project.slug)
    file_form = forms.ResultFileForm(posted(request, "check"), request.FILES or None)
    checked = None
    if file_form.is_valid():
        with refusals_on(file_form):
            checked = _check_file(project, file_form.cleaned_data["file"], file_form.cleaned_data["column"])
            if file_form.cleaned_data["format"] == "csv":
                return csv_download(checked, f"{project.slug}-codes.csv")
    context = {
        "project": project,
        "links_form": links_form,
        "file_form": file_form,
        "used": project.entrances.filter(kind=Entrance.Kind.ONE_USE, joins=1).count(),
        "unused": unused_links(project).count(),
        "checked": checked and checked[:SHOWN_CODES],
        "tally": Counter(row["status"] for row in checked or []),
        "links_are_local": links_are_local(),
    }
    return render(request, "recruiting/marketplace.html", context)


@project_page
def one_use_links(request: HttpRequest, project: Project) -> HttpResponseBase:
    rows = [{"url": entrance_url(entrance), "role": entrance.role} for entrance in unused_links(project)]
    if not rows:
        raise Refused("There are no unused links. Make some first.")
    return csv_download(rows, f"{project.slug}-links.csv")


def _check_file(project: Project, upload: UploadedFile, column: str) -> list[dict[str, Any]]:
    from dialoguegraph.reading import read_columns

    with TemporaryDirectory() as folder:
        path = Path(folder, FileSystemStorage(folder).save("results", upload))
        rows = read_columns(path, [column], language=project.language)
    if not len(rows):
        raise Refused("The file has a header but no rows.", field="file")
    checked = check_codes(project, rows.table.column(0).to_pylist())
    return [{"place": rows.place(index), **asdict(code)} for index, code in enumerate(checked)]
