"""The pages of models."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crowd.exports.downloads import download
from crowd.jobs.archives import pack_model, upload_model
from crowd.jobs.catalogue import delete_model, describe_model, move_threshold
from crowd.jobs.charts import confusion_matrix, threshold_chart
from crowd.jobs.figures import figures, headline
from crowd.jobs.forms import ThresholdForm, UploadForm
from crowd.jobs.models import TAG
from crowd.jobs.queueing import queue_tagging
from crowd.projects.models import Project
from crowd.web.access import project_page
from dialoguegraph.errors import Refused


@project_page
def models(request: HttpRequest, project: Project) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        try:
            return redirect("model", project.slug, upload_model(project, **form.cleaned_data).name)
        except Refused as refusal:
            form.add_error("name" if refusal.field == "name" else "file", str(refusal))
    listed = project.trained_models.order_by("-pk")
    rows = [(model, headline(model.recipe, describe_model(model).metrics)) for model in listed]
    return render(request, "jobs/models.html", {"project": project, "rows": rows, "form": form})


@project_page
def model(request: HttpRequest, project: Project, name: str) -> HttpResponse:
    model = get_object_or_404(project.trained_models, name=name)
    saved = describe_model(model)
    context = {
        "project": project,
        "model": model,
        "saved": saved,
        "figures": figures(saved.metrics),
        "headline": headline(model.recipe, saved.metrics),
        "settings": sorted(saved.settings.items()),
        "job": model.jobs.exclude(recipe=TAG).first(),
    }
    if model.recipe == "acts":
        context["matrix"] = confusion_matrix(saved.acts, saved.details.get("confusion") or [])
    rows = saved.details.get("control" if model.recipe == "dagm" else "per_act") or []
    context["per_act"] = [(row["act"], figures({**row, "act": None})) for row in rows]
    if model.recipe == "topic" and saved.details.get("curve"):
        context["chart"] = threshold_chart(saved.details["curve"], saved.metrics["threshold"])
    return render(request, "jobs/model.html", context)


@project_page
def archive(request: HttpRequest, project: Project, name: str) -> HttpResponseBase:
    return download(pack_model(get_object_or_404(project.trained_models, name=name)), f"{name}.zip")


@project_page
@require_POST
def tag(request: HttpRequest, project: Project, name: str) -> HttpResponse:
    job = queue_tagging(project, get_object_or_404(project.trained_models, name=name))
    return redirect("job", project.slug, job.pk)


@project_page
@require_POST
def threshold(request: HttpRequest, project: Project, name: str) -> HttpResponse:
    model, form = get_object_or_404(project.trained_models, name=name), ThresholdForm(request.POST)
    if not form.is_valid():
        raise Refused("The threshold must be a number.")
    move_threshold(model, form.cleaned_data["threshold"])
    messages.success(request, "The threshold is saved. Downloads of this model carry it.")
    return redirect("model", project.slug, name)


@project_page
@require_POST
def delete(request: HttpRequest, project: Project, name: str) -> HttpResponse:
    delete_model(get_object_or_404(project.trained_models, name=name))
    messages.success(request, f"{name} was deleted.")
    return redirect("models", project.slug)
