"""The admin's pages about studies."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from crowd.graph.text import count_of
from crowd.projects.models import Project
from crowd.studies import setup
from crowd.studies.forms import StudyForm
from crowd.studies.models import Study
from crowd.studies.preparing import context_of, resume_preparing, start_preparing
from crowd.studies.progress import progress_of
from crowd.studies.protocols import PROTOCOLS
from crowd.web.access import project_page
from crowd.web.forms import posted, refusals_on

TRIALS_PER_PAGE = 10


@project_page
@require_GET
def studies(request: HttpRequest, project: Project) -> HttpResponseBase:
    rows = [(study, progress_of(study)) for study in project.studies.order_by("-pk")]
    return render(request, "studies/studies.html", {"project": project, "rows": rows})


@project_page
def new_study(request: HttpRequest, project: Project) -> HttpResponseBase:
    form = StudyForm(posted(request), project)
    if form.is_valid():
        with refusals_on(form):
            study = setup.create_study(project, **form.cleaned_data)
            start_preparing(study)
            return redirect("study", project.slug, study.pk)
    return render(request, "studies/new.html", {"project": project, "form": form, "protocols": PROTOCOLS})


@project_page
@require_GET
def study(request: HttpRequest, project: Project, study_id: int) -> HttpResponseBase:
    from crowd.studies.presenting import present
    from crowd.studies.results import results_of

    found = get_object_or_404(project.studies, pk=study_id)
    progress = progress_of(found)
    context = {"project": project, "study": found, "progress": progress}
    if "HX-Request" in request.headers:
        return render(request, "studies/preparing.html", context) if progress.preparing else HttpResponseClientRefresh()
    if found.state != Study.State.PREPARING:
        context |= present(results_of(found))
    context["annotators"] = setup.annotators_left_out(project).count()
    return render(request, "studies/study.html", context)


@project_page
@require_GET
def dialogues(request: HttpRequest, project: Project, study_id: int) -> HttpResponseBase:
    found = get_object_or_404(project.studies, pk=study_id)
    trials = found.trials.counted().filter(task__isnull=not found.rules.live).select_related("item", "task__worker")
    page = Paginator(trials.order_by("number", "pk"), TRIALS_PER_PAGE).get_page(request.GET.get("page"))
    rows = [(trial, context_of(found, trial), trial.conversations.order_by("model")) for trial in page]
    return render(request, "studies/dialogues.html", {"project": project, "study": found, "page": page, "rows": rows})


@project_page
@require_POST
def change_study(request: HttpRequest, project: Project, study_id: int) -> HttpResponseBase:
    found = get_object_or_404(project.studies, pk=study_id)
    match action := request.POST.get("action"):
        case "open" | "pause":
            setup.set_open(found, action == "open")
        case "end":
            setup.end_study(found)
            messages.success(request, "The study has ended. Its results and everyone's pay stay.")
        case "prepare":
            resume_preparing(found)
        case "annotators":
            count = setup.let_annotators_rate(project)
            messages.success(request, f"{count_of(count, 'annotator')} can now take part in studies.")
        case "delete":
            setup.delete_study(found)
            messages.success(request, "The study is deleted.")
            return redirect("studies", project.slug)
    return redirect("study", project.slug, study_id)


@project_page
@require_GET
def download(request: HttpRequest, project: Project, study_id: int, name: str, extension: str) -> HttpResponseBase:
    from crowd.studies.files import study_file

    return study_file(get_object_or_404(project.studies, pk=study_id), name, extension)
