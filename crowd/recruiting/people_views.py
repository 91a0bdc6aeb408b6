"""The admin's pages about workers."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crowd.accounts.links import Invitation, invite
from crowd.accounts.models import Worker
from crowd.pay.ledger import owed_to
from crowd.pay.models import Entry
from crowd.projects.models import Project
from crowd.recruiting.erasure import erase_worker, find_traces
from crowd.recruiting.forms import EraseForm, InviteForm, WorkerForm
from crowd.recruiting.reach import links_are_local
from crowd.recruiting.workers import change_worker, renew_link, revoke_links, roster
from crowd.web.access import project_page
from crowd.web.forms import posted, refusals_on

LATEST_REPLIES = 10
WORKERS_PER_PAGE = 100


@project_page
def people(request: HttpRequest, project: Project) -> HttpResponse:
    form = InviteForm(posted(request), initial={"role": Worker.Role.B, **request.GET.dict()})
    if form.is_valid():
        return _show_links(request, project, invite(project, **form.cleaned_data))
    workers = roster(project).order_by("-answered", "pk")
    if search := request.GET.get("search", "").replace("\0", "").strip():
        workers = workers.filter(Q(pseudonym__icontains=search) | Q(outside_id__icontains=search))
    context = {
        "project": project,
        "form": form,
        "search": search,
        "page": Paginator(workers, WORKERS_PER_PAGE).get_page(request.GET.get("page")),
        "roles": dict(project.workers.filter(blocked=False).values_list("role").annotate(Count("pk"))),
        "links_are_local": links_are_local(),
    }
    return render(request, "recruiting/people.html", context)


@project_page
def worker(request: HttpRequest, project: Project, pseudonym: str) -> HttpResponse:
    person = get_object_or_404(roster(project), pseudonym=pseudonym)
    form = WorkerForm(posted(request), initial=vars(person))
    if form.is_valid():
        with refusals_on(form):
            change_worker(person, **form.edits())
            messages.success(request, "The changes are saved.")
            return redirect("worker", project.slug, pseudonym)
    context = {
        "project": project,
        "worker": person,
        "form": form,
        "replies": person.utterances.written().select_related("parent").order_by("-pk")[:LATEST_REPLIES],
        "owed": owed_to(person),
        "adjustments": project.entries.filter(worker=person).exclude(reason=Entry.Reason.TASK).order_by("-pk"),
    }
    return render(request, "recruiting/worker.html", context)


@project_page
@require_POST
def worker_access(request: HttpRequest, project: Project, pseudonym: str) -> HttpResponse:
    person = get_object_or_404(roster(project), pseudonym=pseudonym)
    match action := request.POST.get("action"):
        case "renew":
            return _show_links(request, project, [renew_link(person)])
        case "revoke":
            revoke_links(person)
            messages.success(request, "Their link no longer works.")
        case "block" | "unblock":
            change_worker(person, blocked=action == "block")
            messages.success(request, f"{pseudonym} is {action}ed.")
    return redirect("worker", project.slug, pseudonym)


@project_page
def erase(request: HttpRequest, project: Project, pseudonym: str) -> HttpResponse:
    person = get_object_or_404(roster(project), pseudonym=pseudonym)
    form = EraseForm(posted(request))
    if form.is_valid():
        erase_worker(person, erase_text=form.cleaned_data["text"] == "erase")
        messages.success(request, f"{pseudonym} is erased.")
        return redirect("erase_worker", project.slug, pseudonym)
    context = {"project": project, "worker": person, "form": form, "traces": find_traces(person)}
    return render(request, "recruiting/erase.html", context)


def _show_links(request: HttpRequest, project: Project, invitations: list[Invitation]) -> HttpResponse:
    """Only digests are stored, so this reply is the one place where the links exist, and it carries its own CSV."""
    rows = [f"{person.pseudonym},{person.role},{url}" for person, url, _ in invitations]
    context = {
        "project": project,
        "invitations": invitations,
        "all_links": "\n".join(invitation.url for invitation in invitations),
        "csv": "\r\n".join(["worker,role,url", *rows, ""]),
        "links_are_local": links_are_local(),
    }
    return render(request, "recruiting/invitations.html", context)
