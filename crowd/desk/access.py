"""Who may open a worker's pages.

The token lives in a cookie scoped to that worker's own path, so one browser can hold several workers at once.
"""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from crowd.accounts.links import find_link
from crowd.accounts.models import Worker

COOKIE = "worker"
COOKIE_AGE = timedelta(days=90)


def worker_url(worker: Worker, name: str = "desk") -> str:
    return reverse(name, kwargs={"slug": worker.project.slug, "pseudonym": worker.pseudonym})


def enter(token: str, worker: Worker) -> HttpResponse:
    """Sign this browser in as the worker and send it to their desk."""
    desk = worker_url(worker)
    response = redirect(desk)
    remember(response, COOKIE, token, desk)
    return response


def remember(response: HttpResponse, name: str, value: str, path: str) -> None:
    """Have the browser keep a secret for one path, out of the reach of scripts."""
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(name, value, COOKIE_AGE, path=path, secure=secure, httponly=True, samesite="Lax")


def worker_page(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Turn `view(request, link)` into a page below /w/<slug>/<pseudonym>/ that only that worker can open."""

    @never_cache
    @wraps(view)
    def page(request: HttpRequest, slug: str, pseudonym: str, **arguments: object) -> HttpResponse:
        link = find_link(request.COOKIES.get(COOKIE, ""))
        if link is None or (link.worker.project.slug, link.worker.pseudonym) != (slug, pseudonym):
            return render(request, "desk/signed_out.html", status=403)
        return view(request, link, **arguments)

    return page
