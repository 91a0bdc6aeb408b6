from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from crowd.accounts.admins import new_api_token, redeem_sign_in, revoke_api_token, sign_in_link
from crowd.accounts.models import Admin, AdminToken
from crowd.accounts.team import add_admin, remove_admin, team_of
from crowd.limits.allowances import answer_wrong_link
from crowd.projects.models import Project
from crowd.web.access import admin_page, end_other_sessions, project_page, start_session
from crowd.web.forms import posted, refusals_on
from dialoguegraph.errors import Refused


class AdminForm(forms.Form):
    name = forms.CharField(label="Name", max_length=200)


@never_cache
def sign_in(request: HttpRequest, token: str = "") -> HttpResponse:
    """Mail scanners and chat previews fetch links too, so only the button uses one up."""
    if request.method == "POST" and token:
        try:
            start_session(request, redeem_sign_in(token))
        except Refused as refusal:
            messages.error(request, str(refusal))
            return answer_wrong_link(request, redirect("sign_in"))
        return redirect("projects")
    return render(request, "accounts/sign_in.html", {"has_link": bool(token)})


@admin_page
@require_POST
def sign_out(request: HttpRequest, admin: Admin) -> HttpResponse:
    request.session.flush()
    messages.success(request, "You are signed out.")
    return redirect("sign_in")


@admin_page
def account(request: HttpRequest, admin: Admin) -> HttpResponse:
    if "elsewhere" in request.POST:
        end_other_sessions(request, admin)
        messages.success(request, "You are signed in only here, and your unused sign-in links no longer work.")
        return redirect("account")
    context = {
        "admin": admin,
        "new_token": new_api_token(admin) if "token" in request.POST else None,
        "new_link": sign_in_link(admin) if "link" in request.POST else None,
        "tokens": admin.tokens.filter(purpose=AdminToken.Purpose.API).order_by("-pk"),
    }
    return render(request, "accounts/account.html", context)


@admin_page
@require_POST
def revoke_token(request: HttpRequest, admin: Admin, token_id: int) -> HttpResponse:
    revoke_api_token(get_object_or_404(admin.tokens.all(), pk=token_id))
    messages.success(request, f"Token {token_id} no longer works.")
    return redirect("account")


@project_page
def admins(request: HttpRequest, project: Project) -> HttpResponse:
    form, added, link = AdminForm(posted(request)), None, None
    if form.is_valid():
        with refusals_on(form):
            added, link = add_admin(project, form.cleaned_data["name"], by=request.admin)  # type: ignore[attr-defined]
            form = AdminForm()
    context = {"project": project, "form": form, "admins": team_of(project), "added": added, "link": link}
    return render(request, "accounts/admins.html", context)


@project_page
@require_POST
def drop_admin(request: HttpRequest, project: Project, admin_id: int) -> HttpResponse:
    admin = get_object_or_404(team_of(project), pk=admin_id)
    remove_admin(project, admin)
    messages.success(request, f"{admin.name} no longer runs {project.name}.")
    left = admin_id == request.admin.pk  # type: ignore[attr-defined]
    return redirect("projects") if left else redirect("admins", project.slug)
