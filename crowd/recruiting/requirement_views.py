"""The admin's page of what workers must pass first: the consent text and the test."""

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from crowd.projects.models import Project
from crowd.recruiting import forms
from crowd.recruiting.consent import consent_in_force, publish_consent
from crowd.recruiting.qualification import format_questions, parse_questions, qualification_of, set_qualification
from crowd.web.access import project_page
from crowd.web.forms import posted, refusals_on


@project_page
def requirements(request: HttpRequest, project: Project) -> HttpResponse:
    consent, test = consent_in_force(project), qualification_of(project)
    consent_form = forms.ConsentForm(posted(request, "consent"), initial={"text": consent and consent.text})
    if consent_form.is_valid():
        publish_consent(project, consent_form.cleaned_data["text"])
        messages.success(request, "The consent text is saved.")
        return redirect("requirements", project.slug)
    typed = {"questions": format_questions(test.questions), "pass_mark": test.pass_mark} if test else {}
    test_form = forms.QualificationForm(posted(request, "test"), initial=typed)
    if test_form.is_valid():
        with refusals_on(test_form):
            questions = parse_questions(test_form.cleaned_data["questions"])
            set_qualification(project, questions, test_form.cleaned_data["pass_mark"])
            messages.success(request, "The test is saved.")
            return redirect("requirements", project.slug)
    accepted = dict(project.workers.values_list("consent_version").annotate(Count("pk")))
    context = {
        "project": project,
        "consent_form": consent_form,
        "test_form": test_form,
        "versions": [(text, accepted.get(text.version, 0)) for text in project.consent_texts.order_by("-version")],
        "results": project.workers.aggregate(
            passed=Count("pk", filter=Q(qualified=True)), failed=Count("pk", filter=Q(qualified=False))
        ),
    }
    return render(request, "recruiting/requirements.html", context)
