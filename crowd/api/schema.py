"""The OpenAPI schema, which anyone may fetch."""

from functools import cache
from typing import Any

from django.utils import translation
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView


@cache
def _schema() -> dict[str, Any]:
    """It takes as long to make as fifty workers' answers, and changes only with the code."""
    with translation.override("en"):
        return SchemaGenerator().get_schema(public=True)


class Schema(APIView):
    authentication_classes = []
    permission_classes = []

    @extend_schema(exclude=True)
    def get(self, request: Request) -> Response:
        return Response(_schema())
