"""What holds for every request: a limit on its size, and a content security policy on the reply."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase, JsonResponse

Handler = Callable[[HttpRequest], HttpResponseBase]


def content_security_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", settings.CONTENT_SECURITY_POLICY)
        return response

    return middleware


def body_size_limit(get_response: Handler) -> Handler:
    """Refuse a body by its declared length, before any of it is read. Django reads no further than that length."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        is_upload = request.content_type == "multipart/form-data"
        limit = settings.MAX_UPLOAD_BYTES if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        length = str(request.META.get("CONTENT_LENGTH", ""))
        if length.isdecimal() and int(length) > limit:
            return JsonResponse({"detail": f"The request is larger than the limit of {limit // 2**20} MB."}, status=413)
        return get_response(request)

    return middleware
