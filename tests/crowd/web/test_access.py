"""Every address against every kind of person. A new address fails here until `RIGHTFUL` says whose it is."""

import re

import pytest
from django.apps import apps
from django.contrib.admindocs.views import extract_views_from_urlpatterns
from django.db import connection, transaction
from django.test import Client

from crowd.accounts.admins import owner, sign_in_link
from crowd.accounts.links import invite
from crowd.accounts.team import remove_admin
from crowd.desk.access import COOKIE
from crowd.exports.snapshots import take_snapshot
from crowd.models import Action, Admin, Allowance, Endpoint
from crowd.pay.payouts import create_payout
from crowd.recruiting.entrances import open_entrances
from crowd.recruiting.workers import revoke_links
from crowd.urls import urlpatterns
from crowd.work.tasks import next_task
from tests.chat.stand_ins import outside_service
from tests.factories import api_headers, grow, label_all, make_project, signed_in
from tests.jobs.samples import make_job, make_model
from tests.studies import ScriptedModels, open_study

CALLS = [
    (method.upper(), route)
    for view, route, *_ in extract_views_from_urlpatterns(urlpatterns)
    for method in ["get", "post", "put", "patch", "delete"]
    if (hasattr(view.view_class, method) if hasattr(view, "view_class") else method in ("get", "post"))
]
ROLES = ["A", "B", "any", "annotator", "rater"]
BROWSERS = {"the owner's browser", "its admin's browser"}
TOKENS = {"the owner's token", "its admin's token"}
EVERYONE = None
# The first pattern that fits "METHOD route" says who may make that call.
RIGHTFUL = {
    r"\w+ (healthz|api/v1/schema|language|sign-in)$|GET sign-in/": EVERYONE,
    # These are tried with a secret that is nobody's.
    r"\w+ (join|enter|sign-in)/|\w+ v1/<path:rest>": set(),
    r"\w+ (w|api/v1/tasks)/": {"the worker"},
    r"POST api/v1/projects/<slug:slug>/next$": {"the worker", *ROLES},
    r"\w+ p/<slug:slug>/": BROWSERS,
    r"\w+ (api/v1/projects/<slug:slug>|v1/models/)": TOKENS,
    r"\w+ (new$|endpoints|account/tokens/)": {"the owner's browser"},
    r"POST api/v1/projects$": {"the owner's token"},
    r"\w+ (|account|actions|sign-out)$": {*BROWSERS, "a rival admin's browser"},
    r"\w+ (api/v1/projects|api/v1/actions|v1/models|v1/chat/completions)$": {*TOKENS, "a rival admin's token"},
}
BODY = '{"kind": "write", "text": "Hi"}'


def rightful_users(method, route):
    return next(people for pattern, people in RIGHTFUL.items() if re.match(pattern, f"{method} {route}"))


@pytest.fixture
def scene(db, monkeypatch):
    """A value for each part of an address, all of things that exist, and a client for each person."""
    project, other = make_project("chat", topics=2), make_project("other", topics=2)
    grow(project)
    label_all(project)
    ScriptedModels(monkeypatch)
    worker, revoked, blocked = invite(project, "B", 3, judges=True)
    project.slots.filter(queue="label").update(state="open")
    admin, rival, former = (Admin.objects.create(name=name) for name in ["Ours", "Rival", "Former"])
    project.admins.add(admin, former)
    other.admins.add(rival)

    def as_worker(invitation):
        client = Client(headers={"Authorization": f"Bearer {invitation.token}"})
        client.cookies[COOKIE] = invitation.token
        return client

    people = {
        "a stranger": Client(),
        "a wrong token": Client(headers={"Authorization": "Bearer wrong"}),
        "a sign-in link as a token": Client(headers={"Authorization": f"Bearer {sign_in_link(owner())[-40:]}"}),
        "the worker": as_worker(worker),
        **{role: as_worker(invite(project, role)[0]) for role in ROLES},
        "a revoked worker": as_worker(revoked),
        "a blocked worker": as_worker(blocked),
        "another project's worker": as_worker(invite(other, "B")[0]),
        "a removed admin": signed_in(Client(headers=api_headers(former)), former),
    }
    for whose, person in {"the owner's": owner(), "its admin's": admin, "a rival admin's": rival}.items():
        people[f"{whose} browser"] = signed_in(Client(), person)
        people[f"{whose} token"] = Client(headers=api_headers(person))
    revoke_links(revoked.worker)
    project.workers.filter(pk=blocked.worker.pk).update(blocked=True)
    remove_admin(project, former)
    model = make_model(project, name="ratings")
    project.trained_models.update(recipe="plato")
    values = {
        "slug": "chat",
        "pseudonym": worker.worker.pseudonym,
        "task_id": next_task(worker.worker, "label").task["id"],
        "payout_id": create_payout(project).pk,
        "utterance_id": project.utterances.first().pk,
        "opener_id": project.utterances.openers().first().pk,
        "admin_id": admin.pk,
        "token_id": owner().tokens.last().pk,
        "entrance_id": open_entrances(project, "open")[0].pk,
        "snapshot_id": take_snapshot(project, "theirs").pk,
        "job_id": make_job(project).pk,
        "study_id": open_study(project, "self-chat", items=1, turns=2).pk,
        "endpoint_id": Endpoint.objects.first().pk,
        # A model's name, and that of a study's file.
        "name": model.name,
        "kind": "utterances",
        "extension": "csv",
        **dict.fromkeys(["token", "key", "rest", "errand_name"], "unknown"),
    }
    make_model(project, name="classifier")
    with outside_service() as service:
        Endpoint.objects.update(url=service.url)
        yield values, people


def everything_stored():
    """All but the record of downloads and of wrong links."""
    models = set(apps.get_app_config("crowd").get_models(include_auto_created=True)) - {Action, Allowance}
    tables = sorted(model._meta.db_table for model in models)
    with connection.cursor() as cursor:
        cursor.execute(" UNION ALL ".join(f"SELECT sum(hashtext(t::text)) FROM {table} t" for table in tables))
        return cursor.fetchall()


def call(client, method, route, values):
    address = "/" + re.sub(r"<\w+:(\w+)>", lambda name: str(values[name[1]]), route)
    response = client.generic(method, address, BODY, "application/json")
    list(getattr(response, "streaming_content", []))
    return response


def is_refusal(response):
    to_sign_in = response.status_code == 302 and response.url == "/sign-in"
    return to_sign_in or response.status_code in (401, 403, 404, 405, 429)


def test_every_address_refuses_the_wrong_people_and_changes_nothing(scene):
    values, people = scene
    before = everything_stored()
    let_in = [
        (who, method, route)
        for method, route in CALLS
        if (rightful := rightful_users(method, route)) is not EVERYONE
        for who in people.keys() - rightful
        if not is_refusal(call(people[who], method, route, values))
    ]
    assert (let_in, everything_stored(), Action.objects.count()) == ([], before, 0)


def test_every_address_admits_its_own_people_and_viewing_changes_nothing(scene):
    """So the refusals above are of the person, and not of an address that leads nowhere."""
    values, people = scene
    before, admitted = everything_stored(), {}
    for method, route in CALLS:
        if route != "sign-out" and (rightful := rightful_users(method, route)):
            who = "the worker" if "the worker" in rightful else min(rightful)
            with transaction.atomic():
                response = call(people[who], method, route, values)
                transaction.set_rollback(method != "GET")
            if response.status_code != 405:
                admitted[method, route] = not is_refusal(response)
    # Only a chat task takes these, and the worker holds one of labelling.
    in_chat = {("POST", f"api/v1/tasks/<int:task_id>/{step}") for step in ("say", "listen", "give-up")}
    assert {each for each, is_admitted in admitted.items() if not is_admitted} - in_chat == set()
    assert everything_stored() == before


def test_another_projects_things_cannot_be_reached_through_ones_own(scene):
    values, people = scene
    before, rival = everything_stored(), {"p": people["a rival admin's browser"], "a": people["a rival admin's token"]}
    reached = [
        (method, route)
        for method, route in CALLS
        if re.match(r"(p|api/v1/projects)/<slug:slug>/.*<\w+:(\w+_id|pseudonym|name)>", route)
        if not is_refusal(call(rival[route[0]], method, route, {**values, "slug": "other"}))
    ]
    key = Admin.objects.get(name="Ours").projects.get().utterances.first().key
    bodies = [
        ("moderation", {"decision": "remove", "ids": [key]}, "ids"),
        ("rulings", {"task": key, "label": "O"}, "task"),
        ("rulings/withdraw", {"task": key}, "task"),
        ("jobs", {"recipe": "topic", "snapshot": "theirs"}, "snapshot"),
        ("jobs", {"recipe": "dagm", "builds_on": "classifier"}, "builds_on"),
        ("studies", {"protocol": "self-chat", "models": ["ratings"]}, "models"),
    ]
    for path, body, field in bodies:
        assert list(rival["a"].post(f"/api/v1/projects/other/{path}", body, "application/json").json()) == [field]
    chat = {"model": "ratings", "turns": ["Hi"], "messages": [{"role": "user", "content": "Hi"}]}
    assert "has no model" in rival["p"].post("/p/other/playground/reply", chat, "application/json").text
    assert rival["a"].post("/v1/chat/completions", chat, "application/json").status_code == 404
    assert (reached, everything_stored()) == ([], before)


def test_every_form_needs_its_csrf_token(scene):
    values, people = scene
    forger = signed_in(Client(enforce_csrf_checks=True))
    forger.cookies.update(people["the worker"].cookies)
    forms = [route for method, route in CALLS if method == "POST" and not route.startswith(("api/", "v1/"))]
    assert [route for route in forms if "form has expired" not in call(forger, "POST", route, values).text] == []
