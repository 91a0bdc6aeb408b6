from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from crowd.accounts.admission import barrier
from crowd.accounts.links import find_link
from crowd.accounts.models import Link, Worker
from crowd.desk.access import COOKIE, enter, worker_page, worker_url
from crowd.desk.earnings import draw_up_statement, format_earned
from crowd.labelling.scheme import acts_of
from crowd.limits.allowances import answer_wrong_link
from crowd.pay.money import format_money
from crowd.studies.needs import chats_to_hold
from crowd.studies.protocols import QUESTIONS


def describe_work(worker: Worker) -> dict[str, Any]:
    """The context of a page that says which kinds of work this worker does, and what each pays."""
    project = worker.project
    rates = {}
    if worker.role not in (Worker.Role.ANNOTATOR, Worker.Role.RATER):
        rates["write"] = project.pay_write
    if worker.judges:
        rates |= {"label": project.pay_label, "review": project.pay_review}
    if worker.rates:
        if chats_to_hold().filter(project=project).exists():
            rates["chat"] = project.pay_chat
        rates["rate"] = project.pay_rating
    return {
        "project": project,
        "worker": worker,
        "rates": {kind: format_money(rate, project.currency) for kind, rate in rates.items()},
    }


@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    """Mail scanners and chat previews fetch links too, so only the Start button signs in."""
    link = find_link(token)
    if link is None:
        return answer_wrong_link(request, render(request, "desk/dead_link.html", status=404))
    if request.method == "POST":
        return enter(token, link.worker)
    return render(request, "desk/join.html", describe_work(link.worker))


@worker_page
@require_safe
def desk(request: HttpRequest, link: Link) -> HttpResponse:
    worker = link.worker
    if (step := barrier(worker)) and (worker.blocked or not worker.tasks.in_hand().exists()):
        return redirect(worker_url(worker, "earnings" if step == "blocked" else step))
    context = describe_work(worker)
    acts = acts_of(worker.project) if worker.judges else []
    setup = {
        "token": request.COOKIES[COOKIE],
        "project": worker.project.slug,
        "worker": worker.pseudonym,
        "kinds": list(context["rates"]),
        "acts": [{"name": act.name, "title": act.title, "definition": act.definition} for act in acts],
    }
    context |= {"setup": setup, "acts": acts, "questions": QUESTIONS, "earned": format_earned(link)}
    return render(request, "desk/desk.html", context)


@worker_page
@require_safe
def earnings(request: HttpRequest, link: Link) -> HttpResponse:
    context = {"project": link.worker.project, "worker": link.worker, "statement": draw_up_statement(link)}
    return render(request, "desk/earnings.html", context)
