"""The admin's page of the exit questionnaire."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from crowd.projects.models import Project
from crowd.recruiting.feedback import INTEREST, feedback_results
from crowd.recruiting.files import csv_download
from crowd.web.access import project_page


@project_page
def feedback(request: HttpRequest, project: Project) -> HttpResponseBase:
    results = feedback_results(project)
    if "download" in request.GET and results.answers:
        rows = [{"worker": a.worker.pseudonym, "interest": a.interest, "comment": a.comment} for a in results.answers]
        return csv_download(rows, f"{project.slug}-questionnaire.csv")
    scale = [(point, label, results.counts[point]) for point, label in INTEREST.items()]
    return render(request, "recruiting/feedback.html", {"project": project, "results": results, "scale": scale})
