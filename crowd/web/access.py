"""Who may open an admin's page."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.sessions.models import Session
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone, translation
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache

from crowd.accounts.admins import projects_of
from crowd.accounts.models import Admin, AdminToken
from crowd.actions.log import Subject, Via, acting, record, record_download
from dialoguegraph.errors import Refused

View = Callable[..., HttpResponseBase]
SESSION_KEY = "admin"


def start_session(request: HttpRequest, admin: Admin) -> None:
    request.session.flush()
    request.session[SESSION_KEY] = admin.pk


def end_other_sessions(request: HttpRequest, admin: Admin) -> None:
    """Sign the admin out of every other browser, and void their unused sign-in links."""
    others = Session.objects.exclude(pk=request.session.session_key)
    others.filter(pk__in=[each.pk for each in others if each.get_decoded().get(SESSION_KEY) == admin.pk]).delete()
    admin.tokens.filter(purpose=AdminToken.Purpose.SIGN_IN).delete()
    record(None, Subject.ACCESS, "Signed out everywhere else.")


def admin_page(view: View) -> View:
    """Pass the signed-in admin to a view, and show a refusal as a message on the page that they came from."""

    @never_cache
    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        admin = Admin.objects.filter(pk=request.session.get(SESSION_KEY, 0)).first()
        if admin is None:
            return redirect("sign_in")
        request.admin = admin  # type: ignore[attr-defined]
        try:
            # Only workers' pages are translated.
            with translation.override("en"), acting(admin.name, Via.PAGE):
                return view(request, admin, **kwargs)
        except Refused as refusal:
            messages.error(request, str(refusal))
            return go_back(request)

    return guarded


def project_page(view: View) -> View:
    """Pass a project to a view, which shows times by its clock. For an admin of other projects it does not exist."""

    @admin_page
    @wraps(view)
    def guarded(request: HttpRequest, admin: Admin, slug: str, **kwargs: Any) -> HttpResponseBase:
        project = get_object_or_404(projects_of(admin), slug=slug)
        with timezone.override(project.time_zone):
            return record_download(project, view(request, project, **kwargs))

    return guarded


def go_back(request: HttpRequest) -> HttpResponseBase:
    origin = request.headers.get("Referer", "")
    # A proxy may have put its own names in place of the host and scheme that the browser used.
    hosts = {request.get_host(), urlsplit(settings.PUBLIC_URL).netloc}
    here = (request.build_absolute_uri(), settings.PUBLIC_URL + request.get_full_path())
    loops = request.method == "GET" and origin in here
    return redirect(origin if url_has_allowed_host_and_scheme(origin, hosts) and not loops else "/")
