from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Sum
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET, require_POST

from crowd.pay.costs import count_costs
from crowd.pay.files import payout_file, tasks_file
from crowd.pay.ledger import balances, grant_bonus, withhold
from crowd.pay.money import format_money, to_minor
from crowd.pay.payouts import create_payout
from crowd.projects.models import Project
from crowd.recruiting.models import Entrance
from crowd.web.access import go_back, project_page
from crowd.web.recent import render_recent


@project_page
@require_GET
def pay(request: HttpRequest, project: Project) -> HttpResponseBase:
    people = balances(project)
    context = {
        "project": project,
        "totals": people.aggregate(all_earned=Sum("earned", default=0), all_owed=Sum("owed", default=0)),
        "page": Paginator(people.exclude(earned=0).order_by("-owed", "pk"), 100).get_page(request.GET.get("page")),
        "payouts": project.payouts.annotate(people=Count("lines"), total=Sum("lines__amount")).order_by("-pk"),
        "has_prolific": project.entrances.filter(kind=Entrance.Kind.PROLIFIC).exists(),
    }
    return render_recent(request, "pay/pay.html", "pay/costs.html", count_costs, context)


@project_page
@require_POST
def new_payout(request: HttpRequest, project: Project) -> HttpResponseBase:
    if create_payout(project):
        messages.success(request, "The payout is frozen. Download its list below, and pay from that.")
    else:
        messages.info(request, "Nothing is owed.")
    return redirect("pay", project.slug)


@project_page
@require_GET
def download_payout(request: HttpRequest, project: Project, payout_id: int, extension: str) -> HttpResponseBase:
    return payout_file(get_object_or_404(project.payouts, pk=payout_id), extension)


@project_page
@require_GET
def download_tasks(request: HttpRequest, project: Project, extension: str) -> HttpResponseBase:
    return tasks_file(project, extension)


@project_page
@require_POST
def bonus(request: HttpRequest, project: Project, pseudonym: str) -> HttpResponseBase:
    worker = get_object_or_404(project.workers, pseudonym=pseudonym)
    amount = to_minor(request.POST.get("amount", ""), project.currency)
    grant_bonus(worker, amount, request.POST.get("note", ""))
    messages.success(request, f"Added a bonus of {format_money(amount, project.currency)}.")
    return go_back(request)


@project_page
@require_POST
def withholding(request: HttpRequest, project: Project, pseudonym: str) -> HttpResponseBase:
    worker = get_object_or_404(project.workers, pseudonym=pseudonym)
    entry = withhold(worker, request.POST.get("note", ""), to_minor(request.POST.get("amount", ""), project.currency))
    messages.success(request, f"Withheld {format_money(-entry.amount, project.currency)}. The worker sees your reason.")
    return go_back(request)
