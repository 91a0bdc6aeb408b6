"""Bearer tokens. A worker's opens only the worker API, and an admin's only the admin API."""

from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from crowd.accounts.admins import find_api_admin
from crowd.accounts.links import find_link


class BearerAuthentication(BaseAuthentication):
    """Leaves what the token stands for in `request.auth`."""

    def find(self, token: str) -> object | None:
        raise NotImplementedError

    def authenticate(self, request: Request) -> tuple[Any, Any] | None:
        scheme, _space, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        found = self.find(token.strip())
        if found is None:
            raise AuthenticationFailed(_("This token is not valid here, or has been revoked."))
        return found, found

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class AdminTokenAuthentication(BearerAuthentication):
    find = staticmethod(find_api_admin)


class WorkerTokenAuthentication(BearerAuthentication):
    find = staticmethod(find_link)


class HasToken(BasePermission):
    def has_permission(self, request: Request, view: object) -> bool:
        return request.auth is not None


class AdminTokenScheme(OpenApiAuthenticationExtension):
    target_class = "crowd.api.auth.AdminTokenAuthentication"
    name = "adminToken"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class WorkerTokenScheme(AdminTokenScheme):
    target_class = "crowd.api.auth.WorkerTokenAuthentication"
    name = "workerToken"
