import zoneinfo
from functools import cache

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crowd.accounts.admins import projects_of
from crowd.accounts.models import Admin
from crowd.graph.removal import remove_utterances, restore_utterance
from crowd.graph.text import count_of
from crowd.projects.forms import NewProjectForm, SettingsForm, TopicForm
from crowd.projects.models import Project
from crowd.projects.setup import blank_project, change_project, create_project
from crowd.projects.starters import LANGUAGES, add_starters, starter_language, starters
from crowd.web.access import admin_page, project_page
from crowd.web.forms import posted, refusals_on
from crowd.writing.openers import add_openers
from dialoguegraph.errors import Refused

OPENERS_PER_PAGE = 100


@cache
def time_zones() -> list[str]:
    return sorted(zoneinfo.available_timezones())


@admin_page
def projects(request: HttpRequest, admin: Admin) -> HttpResponse:
    return render(request, "projects/list.html", {"admin": admin, "projects": projects_of(admin).order_by("-pk")})


@admin_page
def new_project(request: HttpRequest, admin: Admin) -> HttpResponse:
    if not admin.is_owner:
        raise PermissionDenied
    form = NewProjectForm(posted(request), blank_project())
    if form.is_valid():
        with refusals_on(form):
            project = create_project(**form.project_fields())
            messages.success(request, f"{project.name} is ready. Give it some topics.")
            return redirect("topics", project.slug)
    return render(request, "projects/new.html", {"form": form, "time_zones": time_zones()})


@project_page
def settings(request: HttpRequest, project: Project) -> HttpResponse:
    form = SettingsForm(posted(request), project)
    if form.is_valid():
        with refusals_on(form):
            change_project(project, **form.project_fields())
            messages.success(request, "The settings are saved.")
            return redirect("settings", project.slug)
    return render(request, "projects/settings.html", {"project": project, "form": form, "time_zones": time_zones()})


@project_page
def topics(request: HttpRequest, project: Project) -> HttpResponse:
    form = TopicForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            added = add_openers(project, [(form.cleaned_data["topic"], form.cleaned_data["opener"])])
            return _report_added(request, project, added)
    openers = project.utterances.openers().select_related("topic").order_by("-pk")
    page = Paginator(openers, OPENERS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "projects/topics.html", {"project": project, "form": form, "page": page})


@project_page
def starter_topics(request: HttpRequest, project: Project) -> HttpResponse:
    asked = request.GET.get("language", "")
    language = asked if asked in LANGUAGES else starter_language(project) or "en"
    if request.method == "POST":
        chosen = None if "all" in request.POST else request.POST.getlist("topics")
        if chosen == []:
            raise Refused("Tick at least one topic, or add them all.")
        return _report_added(request, project, add_starters(project, chosen, language))
    openers = starters(language)
    known = set(project.utterances.openers().filter(topic__name__in=openers).values_list("topic__name", "text"))
    rows = [(topic, opener, (topic, opener) in known) for topic, opener in openers.items()]
    context = {"project": project, "language": language, "languages": LANGUAGES, "starters": rows}
    return render(request, "projects/starters.html", context)


@project_page
@require_POST
def change_opener(request: HttpRequest, project: Project, opener_id: int) -> HttpResponse:
    opener = get_object_or_404(project.utterances.openers(), pk=opener_id)
    if "restore" in request.POST:
        restore_utterance(opener)
        messages.success(request, "The opener and its tree are back.")
    else:
        remove_utterances(project, [opener.pk])
        messages.success(request, "The opener and its tree are out of work and exports. You can restore them.")
    return redirect("topics", project.slug)


def _report_added(request: HttpRequest, project: Project, added: int) -> HttpResponse:
    if added:
        messages.success(request, f"Added {count_of(added, 'opener')}.")
    else:
        messages.info(request, "Nothing was added: the project already has what you chose.")
    return redirect("topics", project.slug)
