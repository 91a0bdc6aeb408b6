"""What workers see on their way in and out."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache

from crowd.accounts.admission import barrier, may_work
from crowd.accounts.models import Link, Worker
from crowd.accounts.tokens import new_token
from crowd.desk import access
from crowd.desk.access import worker_page, worker_url
from crowd.desk.earnings import format_earned
from crowd.desk.views import describe_work
from crowd.limits.allowances import NEWCOMERS, answer_wrong_link, ask_to_wait, has_room_for_newcomer
from crowd.recruiting.codes import completion_of
from crowd.recruiting.consent import consent_in_force, give_consent
from crowd.recruiting.entrances import admit, check_admission, find_entrance, identify
from crowd.recruiting.feedback import INTEREST, give_feedback
from crowd.recruiting.models import Feedback
from crowd.recruiting.qualification import qualification_of, take_qualification
from crowd.web.forms import posted
from dialoguegraph.errors import Refused

# Tells one browser from another at an entrance.
BROWSER_COOKIE = "visitor"


class FeedbackForm(forms.Form):
    interest = forms.TypedChoiceField(
        label=gettext_lazy("How interesting was the work?"), choices=INTEREST, coerce=int, widget=forms.RadioSelect
    )
    comment = forms.CharField(
        label=gettext_lazy("Anything else you would like to tell us?"),
        required=False,
        max_length=2_000,
        widget=forms.Textarea({"rows": 3}),
    )


@never_cache
def enter(request: HttpRequest, key: str) -> HttpResponse:
    """Mail scanners and chat previews fetch links too, so only the button joins."""
    entrance = find_entrance(key)
    if entrance is None:
        return answer_wrong_link(request, render(request, "desk/dead_link.html", status=404))
    browser = request.COOKIES.get(BROWSER_COOKIE) or new_token()
    try:
        token, participant = identify(entrance, request.GET, browser)
        begun, is_joining = check_admission(entrance, token, participant)[1], request.method == "POST"
        if is_joining and (begun or has_room_for_newcomer(request, entrance.pk)):
            response = access.enter(token, admit(entrance, token, participant))
        else:
            newcomer = Worker(project=entrance.project, role=entrance.role, **entrance.duties)
            if is_joining:
                messages.warning(request, _("Many people are joining from your network. Try again in a few seconds."))
            response = render(request, "recruiting/enter.html", describe_work(newcomer) | {"begun": begun})
            if is_joining:
                ask_to_wait(response, NEWCOMERS)
    except Refused as refusal:
        context = {"project": entrance.project, "reason": str(refusal)}
        return render(request, "recruiting/turned_away.html", context, status=403)
    access.remember(response, BROWSER_COOKIE, browser, request.path)
    return response


@worker_page
def consent(request: HttpRequest, link: Link) -> HttpResponse:
    worker = link.worker
    text = consent_in_force(worker.project)
    if text is None:
        return redirect(worker_url(worker))
    if request.method == "POST":
        try:
            give_consent(worker, request.POST.get("version", ""))
            return redirect(worker_url(worker))
        except Refused as refusal:
            messages.error(request, str(refusal))
    return render(request, "recruiting/consent.html", {"project": worker.project, "worker": worker, "consent": text})


@worker_page
def qualification(request: HttpRequest, link: Link) -> HttpResponse:
    worker = link.worker
    test = qualification_of(worker.project)
    if test is None or barrier(worker) != "qualification":
        return redirect(worker_url(worker))
    form = forms.Form(posted(request))
    for number, question in enumerate(test.questions, start=1):
        choices = [(choice, choice) for choice in question["choices"]]
        form.fields[f"q{number}"] = forms.ChoiceField(
            label=question["prompt"], choices=choices, widget=forms.RadioSelect
        )
    if form.is_valid():
        take_qualification(worker, test, list(form.cleaned_data.values()))
        return redirect(worker_url(worker))
    context = {"project": worker.project, "worker": worker, "form": form, "pass_mark": test.pass_mark}
    return render(request, "recruiting/qualification.html", context)


@worker_page
def finish(request: HttpRequest, link: Link) -> HttpResponse:
    worker = link.worker
    asks = worker.project.exit_questionnaire and worker.answered and not Feedback.objects.filter(worker=worker).exists()
    form = FeedbackForm(posted(request)) if asks else None
    if form and form.is_valid():
        give_feedback(worker, **form.cleaned_data)
        messages.success(request, _("Thank you for your answers."))
        return redirect(worker_url(worker, "finish"))
    context = {
        "project": worker.project,
        "worker": worker,
        "form": form,
        "earned": format_earned(link),
        "completion": completion_of(link),
        "can_work": may_work(worker),
        "own_link": settings.PUBLIC_URL + reverse("join", args=[request.COOKIES[access.COOKIE]]),
    }
    return render(request, "recruiting/finish.html", context)
