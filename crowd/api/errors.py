"""Errors as JSON: `{"FIELD": ["message"]}` for bad input, and `{"detail", "code"}` otherwise."""

from typing import Any

from django.core.exceptions import ObjectDoesNotExist, RequestDataTooBig
from rest_framework.exceptions import ErrorDetail, NotFound, ParseError, ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from dialoguegraph.errors import Refused, Unavailable


def present_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Unavailable):
        reply = {"detail": ErrorDetail(str(error), "unavailable"), "code": "unavailable"}
        return Response(reply, 503, headers={"Retry-After": "2"})
    if isinstance(error, Refused):
        error = ValidationError({error.field: [str(error)]}) if error.field else ParseError(str(error), "refused")
    elif isinstance(error, ObjectDoesNotExist):
        error = NotFound()
    elif isinstance(error, RequestDataTooBig):
        error = ParseError("The request's body is too large.", "too_large")
    response = exception_handler(error, context)
    if response is not None and isinstance(response.data, dict) and "detail" in response.data:
        response.data["code"] = getattr(response.data["detail"], "code", "error")
    return response


def openai_error(status: int, message: str, code: str, field: str | None = None) -> dict[str, Any]:
    """The shape that OpenAI's clients read, for errors below /v1."""
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"error": {"message": message, "type": kind, "param": field, "code": code}}
