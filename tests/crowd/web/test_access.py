"""Every address, tried by everyone who must not get in. A new address is covered as soon as it is registered."""

import re

import pytest
from django.apps import apps
from django.contrib.admindocs.views import extract_views_from_urlpatterns
from django.db import connection
from django.test import Client

from crowd.accounts.links import invite
from crowd.models import Admin
from crowd.pay.payouts import create_payout
from crowd.urls import urlpatterns
from crowd.work.tasks import next_task
from tests.factories import api_headers, grow, label_all, make_project, signed_in

ROUTES = sorted({route for _view, route, *_ in extract_views_from_urlpatterns(urlpatterns)})
OPEN_TO_ALL = {"healthz", "api/v1/schema", "language", "sign-in", "sign-in/<str:token>", "sign-out"}
METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"]


def rightful_users(route):
    """Who besides the owner and the project's own people may use an address."""
    if route in OPEN_TO_ALL:
        return "everyone"
    if re.match(r"(p|w|api/v1/projects)/<slug:slug>|api/v1/tasks/|endpoints", route) or "<str:" in route:
        return "nobody"
    return "any admin"


@pytest.fixture
def scene(db):
    project, other = make_project("chat", topics=2), make_project("other")
    grow(project)
    label_all(project)
    victim, colleague = invite(project, "B", 2, judges=True)
    project.slots.filter(queue="label").update(state="open")
    (outsider,) = invite(other, "B")
    rival = Admin.objects.create(name="Rival")
    other.admins.add(rival)
    values = {
        "slug": "chat",
        "pseudonym": victim.worker.pseudonym,
        "task_id": next_task(victim.worker, "label").task["id"],
        "payout_id": create_payout(project).pk,
        "utterance_id": project.utterances.first().pk,
        "kind": "utterances",
        "extension": "csv",
    }

    def as_worker(invitation):
        client = Client(headers={"Authorization": f"Bearer {invitation.token}"})
        client.post(f"/join/{invitation.token}")
        return client

    people = {
        "a stranger": Client(),
        "a wrong token": Client(headers={"Authorization": "Bearer wrong"}),
        "a worker of the project": as_worker(colleague),
        "another project's worker": as_worker(outsider),
        "another project's admin": signed_in(Client(headers=api_headers(rival)), rival),
    }
    return values, people


def everything_stored():
    with connection.cursor() as cursor:
        tables = [model._meta.db_table for model in apps.get_app_config("crowd").get_models(include_auto_created=True)]
        cursor.execute(" UNION ALL ".join(f"SELECT sum(hashtext(t::text)) FROM {table} t" for table in tables))
        return cursor.fetchall()


def address(route, values):
    return "/" + re.sub(r"<\w+:(\w+)>", lambda name: str(values.get(name[1], 1)), route)


def is_refusal(response):
    to_sign_in = response.status_code == 302 and response.url == "/sign-in"
    return to_sign_in or response.status_code in (401, 403, 404, 405)


def test_every_address_refuses_the_wrong_user_and_changes_nothing(scene):
    values, people = scene
    before, let_in = everything_stored(), []
    for route in ROUTES:
        for who, client in people.items():
            allowed = rightful_users(route)
            if allowed == "everyone" or (allowed == "any admin" and who.endswith("admin")):
                continue
            if route.endswith("/next") and who == "a worker of the project":
                continue
            for method in METHODS:
                response = client.generic(
                    method, address(route, values), '{"kind": "write", "text": "Hi"}', "application/json"
                )
                if not is_refusal(response):
                    let_in.append((who, method, route, response.status_code))
    assert let_in == []
    assert everything_stored() == before


def test_viewing_any_page_changes_nothing_and_never_fails(scene):
    values, _people = scene
    owner = signed_in(Client(headers=api_headers()))
    before = everything_stored()
    for route in ROUTES:
        response = owner.get(address(route, values))
        assert response.status_code < 500, route
    assert everything_stored() == before
