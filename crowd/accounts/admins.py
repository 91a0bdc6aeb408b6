"""Admins and their secrets. There are no passwords: an admin signs in with a link that works once."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from crowd.accounts.models import Admin, AdminToken
from crowd.accounts.tokens import digest, new_token
from crowd.actions.log import Subject, Via, acting, record
from crowd.projects.models import Project
from dialoguegraph.errors import Refused

OWNER = "Owner"
SIGN_IN_LIFETIME = timedelta(days=7)


def owner() -> Admin:
    """Whoever can run commands on this installation."""
    return Admin.objects.get_or_create(is_owner=True, defaults={"name": OWNER})[0]


def projects_of(admin: Admin) -> QuerySet[Project]:
    return Project.objects.all() if admin.is_owner else admin.projects.all()


def sign_in_link(admin: Admin) -> str:
    token = new_token()
    expires_at = timezone.now() + SIGN_IN_LIFETIME
    admin.tokens.create(purpose=AdminToken.Purpose.SIGN_IN, digest=digest(token), expires_at=expires_at)
    record(None, Subject.ACCESS, f"Made a sign-in link for {admin.name}.")
    return f"{settings.PUBLIC_URL}/sign-in/{token}"


@transaction.atomic
def redeem_sign_in(token: str) -> Admin:
    unused = AdminToken.objects.filter(purpose=AdminToken.Purpose.SIGN_IN, expires_at__gt=timezone.now())
    found = unused.select_for_update().filter(digest=digest(token)).first()
    if found is None:
        raise Refused("This sign-in link has been used or has expired.")
    found.delete()
    with acting(found.admin.name, Via.PAGE):
        record(None, Subject.ACCESS, "Signed in.")
    return found.admin


def new_api_token(admin: Admin) -> str:
    token = new_token()
    stored = admin.tokens.create(purpose=AdminToken.Purpose.API, digest=digest(token))
    record(None, Subject.ACCESS, f"Made API token {stored.pk}.")
    return token


@transaction.atomic
def revoke_api_token(token: AdminToken) -> None:
    record(None, Subject.ACCESS, f"Revoked API token {token.pk}.")
    token.delete()


def find_api_admin(token: str) -> Admin | None:
    return Admin.objects.filter(tokens__digest=digest(token), tokens__purpose=AdminToken.Purpose.API).first()
