"""What holds for every request: a known host, a size limit, a content security policy, and a 503 in an outage."""

import select
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.exceptions import DisallowedHost, MiddlewareNotUsed
from django.db import DatabaseError, InterfaceError, connection
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.middleware.common import CommonMiddleware
from django.utils.deprecation import MiddlewareMixin

from crowd.api.errors import openai_error
from crowd.hosting.disk import is_disk_full
from crowd.web.access import SESSION_KEY

Handler = Callable[[HttpRequest], HttpResponseBase]
SECRET_PATHS = ("/enter/", "/join/", "/sign-in/")


class KnownHost(CommonMiddleware):
    """Django's host check, with a reply that helps whoever set up a tunnel and forgot to name it."""

    def process_request(self, request: HttpRequest) -> Any:
        try:
            return super().process_request(request)
        except DisallowedHost:
            return _error(request, 400, "unknown_host", "To serve this address, start with PUBLIC_URL set to it.")


def body_size_limit(get_response: Handler) -> Handler:
    """Refuse a body by its declared length, before any of it is read. Django reads no further than that length."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        declared = str(request.META.get("CONTENT_LENGTH", ""))
        length, limit = int(declared) if declared.isdecimal() else 0, settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if length > limit and _may_upload(request):
            limit = settings.MAX_UPLOAD_BYTES
        if length > limit:
            return _error(request, 413, "too_large", f"The request is larger than the limit of {limit // 2**20} MB.")
        return get_response(request)

    return middleware


class DatabaseOutage(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> None:
        """A server that went away leaves something to read. Django's trial query would cost every request a trip."""
        if connection.connection is not None and not connection.connection.closed:
            watch = select.poll()
            watch.register(connection.connection, select.POLLIN)
            connection.health_check_done = not watch.poll(0)  # type: ignore[attr-defined]

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        is_lost = connection.connection is None or connection.connection.closed
        if is_disk_full(error):
            response = _error(request, 503, "disk_full", "The server's disk is full. Try again once it has room.")
        elif isinstance(error, DatabaseError | InterfaceError) and is_lost:
            response = _error(request, 503, "unavailable", "The database does not answer. Try again in a moment.")
        else:
            return None
        response.headers["Retry-After"] = "2"
        if request.method == "GET":
            # A browser then brings the page back by itself.
            response.headers["Refresh"] = "5"
        return response


def https_unless_told(get_response: Handler) -> Handler:
    """Only a proxy's word sends a request on to https. Behind one that says nothing, it would go round for ever."""
    if not settings.SECURE_SSL_REDIRECT:
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponseBase:
        request.META.setdefault("HTTP_X_FORWARDED_PROTO", "https")
        return get_response(request)

    return middleware


def browser_policies(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", settings.CONTENT_SECURITY_POLICY)
        if request.path.startswith(SECRET_PATHS):
            # With "no-referrer", a browser would not name the form's origin either, which the CSRF check needs.
            response.headers["Referrer-Policy"] = "strict-origin"
        return response

    return middleware


def _may_upload(request: HttpRequest) -> bool:
    # The CSRF check would write a stranger's form to disk before any page saw it. The API checks its token first.
    return request.content_type == "multipart/form-data" and (_is_api(request) or SESSION_KEY in request.session)


def _is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/v1/")


def _error(request: HttpRequest, status: int, code: str, message: str) -> HttpResponse:
    if _is_api(request):
        return JsonResponse({"detail": message, "code": code}, status=status)
    if request.path.startswith("/v1/"):
        return JsonResponse(openai_error(status, message, code), status=status)
    return HttpResponse(message, content_type="text/plain", status=status)
