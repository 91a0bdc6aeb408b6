"""The bases of the admin API's views."""

from contextlib import ExitStack
from typing import Any, cast

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from crowd.accounts.admins import projects_of
from crowd.accounts.models import Admin
from crowd.actions.log import Via, acting, record_download
from crowd.projects.models import Project


class AdminView(APIView):
    @property
    def admin(self) -> Admin:
        return cast(Admin, self.request.auth)

    def dispatch(self, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with ExitStack() as self.lasting:
            return super().dispatch(*args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.lasting.enter_context(acting(self.admin.name, Via.API))

    def parse(self, serializer: type[Serializer]) -> dict[str, Any]:
        """The request's validated body, or its query on a GET."""
        form = serializer(data=self.request.query_params if self.request.method == "GET" else self.request.data)
        form.is_valid(raise_exception=True)
        return form.validated_data


class ProjectView(AdminView):
    """A call below `projects/SLUG`. Its handlers still receive `slug`."""

    project: Project

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.project = get_object_or_404(projects_of(self.admin), slug=kwargs["slug"])

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        if hasattr(self, "project"):
            record_download(self.project, response)
        return super().finalize_response(request, response, *args, **kwargs)
