from unittest.mock import ANY

import pytest
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema

from crowd.accounts.links import invite
from crowd.labelling.offers import open_judging
from crowd.projects.setup import change_project
from tests.factories import grow, make_project

pytestmark = pytest.mark.django_db


@pytest.fixture
def project():
    return make_project("chat")


@pytest.fixture
def caller(client, project):
    def join(role, project=project):
        (invitation,) = invite(project, role)
        headers = {"Authorization": f"Bearer {invitation.token}"}

        def call(path, body=None):
            response = client.post(f"/api/v1/{path}", body or {}, content_type="application/json", headers=headers)
            return response.status_code, response.json()

        call.worker = invitation.worker
        return call

    return join


def take(call, kind="write"):
    return call("projects/chat/next", {"kind": kind})[1]["task"]


def test_writer_gets_a_task_and_its_answer_brings_the_next(caller):
    b, a = caller("B"), caller("A")
    task = take(b)
    opener = {"id": ANY, "speaker": "A", "text": "Opener 1?"}
    assert task == {
        "id": ANY,
        "kind": "write",
        "topic": "Topic 1",
        "expires_at": ANY,
        "context": [opener],
        "speaker": "B",
        "max_length": 500,
    }
    text = '日本語 🎉 "quoted"\tand\nbroken\u2028 %s $1'
    assert b(f"tasks/{task['id']}/answer", {"text": f" \u3000{text}\n"}) == (
        200,
        {
            "outcome": "accepted",
            "paid": True,
            "repeated": False,
            "task": None,
            "reason": "nothing_for_you",
            "earned": 4,
            "earned_text": "¥4",
        },
    )
    assert take(a)["context"] == [opener, {"id": ANY, "speaker": "B", "text": text}]


@pytest.mark.parametrize("text", ["", " \n", "\u200b", "x" * 501, "a\x00b", "a\ud83db", "Opener 1?", "Taken", 7, None])
def test_bad_reply_is_refused_by_name_and_the_task_stays_held(caller, text):
    sibling, writer = caller("B"), caller("B")
    sibling(f"tasks/{take(sibling)['id']}/answer", {"text": "Taken"})
    task = take(writer)
    assert writer(f"tasks/{task['id']}/answer", {"text": text}) == (400, {"text": [ANY]})
    assert take(writer) == task


@pytest.mark.parametrize("label", ["MADE.UP", "", None, 1, ["O"]])
def test_label_outside_the_scheme_is_refused(caller, project, label):
    grow(project)
    open_judging(project)
    annotator = caller("annotator")
    task = take(annotator, "label")
    for labels in [dict.fromkeys(task["targets"], label), {}, dict.fromkeys([*task["targets"], "other"], "O")]:
        assert annotator(f"tasks/{task['id']}/answer", {"labels": labels}) == (400, {"labels": [ANY]})
    assert not project.judgments.exists()


def test_another_workers_task_does_not_exist(caller, project):
    task = take(caller("B"))
    for stranger in [caller("B"), caller("B", make_project())]:
        for action in ["answer", "skip", "report"]:
            assert stranger(f"tasks/{task['id']}/{action}", {"text": "Mine"})[0] == 404
            assert stranger(f"tasks/{10**30}/{action}", {"text": "Mine"})[0] == 404
    assert project.tasks.get().state == "held"


@pytest.mark.parametrize("body", [{"kind": "paint"}, {"kind": ["write"]}, {"other": 1}])
def test_unknown_kind_is_refused(caller, body):
    assert caller("B")("projects/chat/next", body) == (400, {"kind": [ANY]})


@pytest.mark.parametrize("body", ["[" * 200_000, "[1]", "{", b"\xff", '{"kind": 1' + "0" * 5000 + "}"], ids=len)
def test_body_that_is_no_json_object_is_refused(caller, body):
    assert caller("B")("projects/chat/next", body) == (400, {"detail": ANY, "code": "parse_error"})


def test_changed_settings_apply_to_the_very_next_call(caller, project):
    writer = caller("B")
    assert take(writer)["max_length"] == 500
    change_project(project, max_length=20)
    assert take(writer)["max_length"] == 20


def test_blocked_worker_and_revoked_link_get_no_work(caller, project):
    blocked, revoked = caller("B"), caller("B")
    project.workers.filter(pk=blocked.worker.pk).update(blocked=True)
    revoked.worker.links.update(revoked=True)
    assert blocked("projects/chat/next", {"kind": "write"}) == (403, {"detail": ANY, "code": "blocked"})
    assert revoked("projects/chat/next", {"kind": "write"})[0] == 401


def test_an_answer_costs_a_fixed_number_of_queries(caller, django_assert_max_num_queries):
    project = make_project("many", topics=60)
    writer = caller("B", project)
    task = writer("projects/many/next", {"kind": "write"})[1]["task"]
    task = writer(f"tasks/{task['id']}/answer", {"text": "Warm"})[1]["task"]
    with django_assert_max_num_queries(11):
        writer(f"tasks/{task['id']}/answer", {"text": "Counted"})


def test_openapi_schema_is_valid_and_holds_the_worker_calls():
    schema = SchemaGenerator().get_schema(public=True)
    validate_schema(schema)
    assert {"/api/v1/projects/{slug}/next", "/api/v1/tasks/{task_id}/answer"} <= schema["paths"].keys()


def test_anyone_can_fetch_the_schema(client):
    assert "/api/v1/tasks/{task_id}/answer" in client.get("/api/v1/schema").json()["paths"]
