"""The agreement pages. What needs NumPy or Arrow is imported when a page is opened, so web workers stay small."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from crowd.agreement.forms import QUESTIONS, GoldForm, OpenForm, RulingForm
from crowd.agreement.progress import describe_opened, judging_progress
from crowd.agreement.raters import gold_scores
from crowd.agreement.rulings import rule, upload_gold, withdraw_ruling
from crowd.labelling.models import Question
from crowd.labelling.offers import open_judging
from crowd.labelling.scheme import act_names
from crowd.projects.models import Project
from crowd.web.access import go_back, project_page
from crowd.web.forms import posted
from crowd.web.recent import is_large
from dialoguegraph.errors import Refused

DISPUTES_A_PAGE, RULINGS_A_PAGE = 10, 50


@project_page
@require_http_methods(["GET", "HEAD", "POST"])
def agreement(request: HttpRequest, project: Project) -> HttpResponse:
    form = OpenForm(posted(request))
    if form.is_valid():
        opened = open_judging(project, **form.cleaned_data)
        messages.success(request, describe_opened(form.cleaned_data["kind"], opened))
        return redirect("agreement", project.slug)
    context = _context(request, project)
    context["form"] = form
    if not context["pending"]:
        from crowd.agreement.presenting import present_report

        context |= present_report(project, context["question"])
        context["progress"] = judging_progress(project)
    return render(request, "agreement/report.html", context)


@project_page
@require_safe
def disputes(request: HttpRequest, project: Project) -> HttpResponse:
    context = _context(request, project)
    context["acts"] = act_names(project)
    if not context["pending"]:
        from crowd.agreement.disputes import Disputes

        ranked: Any = Disputes(project, context["question"])
        context["page"] = Paginator(ranked, DISPUTES_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "agreement/disputes.html", context)


@project_page
@require_safe
def statistics(request: HttpRequest, project: Project) -> HttpResponse:
    context = _context(request, project)
    if not context["pending"]:
        from crowd.agreement.presenting import present_statistics

        context |= present_statistics(project)
    return render(request, "agreement/statistics.html", context)


@project_page
@require_http_methods(["GET", "HEAD", "POST"])
def rulings(request: HttpRequest, project: Project) -> HttpResponse:
    form = GoldForm(posted(request), request.FILES or None)
    if form.is_valid():
        try:
            messages.success(request, f"Gold items set: {upload_gold(project, form.cleaned_data['file']):,}.")
            return redirect("rulings", project.slug)
        except Refused as refusal:
            form.add_error("file", str(refusal))
    newest = project.rulings.prefetch_related("utterance").order_by("-pk")
    page = Paginator(newest, RULINGS_A_PAGE).get_page(request.GET.get("page"))
    context = {"project": project, "form": form, "page": page, "scores": gold_scores(project)}
    return render(request, "agreement/rulings.html", context)


@project_page
@require_POST
def change_ruling(request: HttpRequest, project: Project) -> HttpResponseBase:
    """Asked by htmx, it answers with the ruling's line alone, so that the list of disputes stays where it is."""
    form = RulingForm(request.POST)
    if not form.is_valid():
        raise Refused("Choose an utterance and an act.")
    task, label, gold = (form.cleaned_data[name] for name in ("task", "label", "gold"))
    in_place, problem = "HX-Request" in request.headers, ""
    try:
        if label:
            rule(project, task, label, gold)
        else:
            withdraw_ruling(project, task)
    except Refused as refusal:
        if not in_place:
            raise
        problem = str(refusal)
    if not in_place:
        return go_back(request)
    ruling = project.rulings.filter(utterance__project=project, utterance__key=task).first()
    return render(request, "agreement/ruling.html", {"ruling": ruling, "problem": problem})


@project_page
@require_safe
def download(request: HttpRequest, project: Project, name: str) -> HttpResponseBase:
    from crowd.agreement.downloads import download_file

    return download_file(project, _question(request), name)


def _context(request: HttpRequest, project: Project) -> dict[str, Any]:
    # Unlike a dashboard's counts, these figures get published, so an old one is never shown while new ones are awaited.
    pending = "HX-Request" not in request.headers and "wait" not in request.GET and is_large(project)
    question = _question(request)
    return {"project": project, "question": question, "questions": QUESTIONS, "pending": pending}


def _question(request: HttpRequest) -> str:
    question = request.GET.get("question", Question.ACT.value)
    if question not in QUESTIONS:
        raise Http404
    return question
