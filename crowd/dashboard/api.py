from dataclasses import asdict

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.api.views import ProjectView
from crowd.audit.rules import audit
from crowd.dashboard.progress import count_progress


class Progress(ProjectView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        """Progress by stage and topic, spend, throughput, the expected finish, and what holds the project up."""
        progress = count_progress(self.project)
        return Response({**asdict(progress), "holdups": [holdup._asdict() for holdup in progress.holdups]})


class Audit(ProjectView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        """What breaks the rules that must always hold. The list is empty when all is well."""
        return Response({"breaches": [breach._asdict() for breach in audit(self.project)]})
