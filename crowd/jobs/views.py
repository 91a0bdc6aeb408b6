"""The pages of jobs."""

from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from crowd.exports.downloads import download
from crowd.jobs.charts import stage_charts
from crowd.jobs.checkpoints import read_log
from crowd.jobs.comparison import compare_jobs
from crowd.jobs.devices import offered_devices
from crowd.jobs.figures import headline
from crowd.jobs.forms import SETTING, TrainingForm
from crowd.jobs.local_files import refuse_paths
from crowd.jobs.models import TAG, Job
from crowd.jobs.progress import metrics_of, progress_of, steps_planned, steps_taken
from crowd.jobs.queueing import cancel_job, delete_job, queue_training, resume_job
from crowd.jobs.routing import obstacle_of, place_of
from crowd.projects.models import Project
from crowd.web.access import project_page
from dialoguegraph.errors import Refused

PAGE_SIZE = 20


@project_page
def jobs(request: HttpRequest, project: Project) -> HttpResponse:
    form = TrainingForm(project, request.POST.dict() if request.method == "POST" else None, request.GET.dict())
    if form.is_valid():
        try:
            refuse_paths(request.admin, form.overrides)  # type: ignore[attr-defined]
            chosen = form.cleaned_data
            job = queue_training(
                project,
                chosen["recipe"],
                chosen["preset"],
                form.overrides,
                chosen["snapshot"],
                chosen.get("builds_on", ""),
            )
            return redirect("job", project.slug, job.pk)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    listed = project.jobs.select_related("model").defer("log", "model__info").order_by("-pk")
    page = Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "project": project,
        "form": form,
        "page": page,
        "rows": [summarise(job) for job in page],
        "is_live": any(job.is_active for job in page),
        "devices": offered_devices(),
    }
    return render(request, "jobs/jobs.html", context)


def summarise(job: Job) -> dict[str, object]:
    progress = progress_of(job)
    return {
        "job": job,
        "progress": progress,
        "step": steps_taken(progress),
        "steps": steps_planned(progress),
        "figures": headline(job.recipe, metrics_of(job)),
    }


@project_page
def job(request: HttpRequest, project: Project, job_id: int) -> HttpResponse:
    job = get_object_or_404(project.jobs, pk=job_id)
    if "HX-Request" in request.headers and not job.is_active:
        return HttpResponseClientRefresh()
    progress = progress_of(job)
    choices = {"recipe": job.recipe, "preset": job.preset, "snapshot": job.snapshot.name if job.snapshot else ""}
    context = {
        **summarise(job),
        "project": project,
        "place": place_of(job),
        "obstacle": obstacle_of(job),
        "charts": [chart for stage in progress.stages.values() for chart in stage_charts(stage)],
        "again": urlencode({**choices, **{SETTING + name: value for name, value in job.settings.items()}}),
    }
    return render(request, "jobs/job.html", context)


@project_page
def log(request: HttpRequest, project: Project, job_id: int) -> HttpResponseBase:
    job = get_object_or_404(project.jobs, pk=job_id)
    return download(read_log(job), f"job-{job.pk}.txt")


@project_page
@require_POST
def cancel(request: HttpRequest, project: Project, job_id: int) -> HttpResponse:
    cancel_job(get_object_or_404(project.jobs, pk=job_id))
    return redirect("job", project.slug, job_id)


@project_page
@require_POST
def resume(request: HttpRequest, project: Project, job_id: int) -> HttpResponse:
    resume_job(get_object_or_404(project.jobs, pk=job_id))
    return redirect("job", project.slug, job_id)


@project_page
@require_POST
def delete(request: HttpRequest, project: Project, job_id: int) -> HttpResponse:
    delete_job(get_object_or_404(project.jobs, pk=job_id))
    messages.success(request, f"Job {job_id} was deleted.")
    return redirect("jobs", project.slug)


@project_page
def compare(request: HttpRequest, project: Project) -> HttpResponse:
    ids = [text for text in request.GET.getlist("job") if text.isdecimal() and len(text) < 18]
    chosen = project.jobs.filter(pk__in=ids).exclude(recipe=TAG).select_related("snapshot").order_by("pk")
    try:
        return render(request, "jobs/compare.html", {"project": project, **compare_jobs(list(chosen))})
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("jobs", project.slug)
