import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from crowd.accounts.links import find_link, invite
from crowd.models import Worker
from crowd.recruiting.reach import links_are_local
from crowd.work.tasks import next_task
from tests.factories import make_project, make_workers, signed_in, write

pytestmark = pytest.mark.django_db


def test_links_are_shown_once_with_a_warning_while_they_are_local(client, settings):
    make_project("talk")
    page = signed_in(client).post("/p/talk/people", {"role": "A", "count": 2, "judges": "on"})
    tokens = [invitation.token for invitation in page.context["invitations"]]
    assert [(find_link(t).worker.role, find_link(t).worker.judges, t in page.text) for t in tokens] == [
        ("A", True, True)
    ] * 2
    assert "only on this computer" in page.text
    settings.PUBLIC_URL = "https://dialogues.example.org"
    later = client.get("/p/talk/people").text
    assert [text for text in [*tokens, "only on this computer"] if text in later] == []


@pytest.mark.parametrize(
    ("host", "local"),
    [("localhost", True), ("127.0.0.2:80", True), ("[::1]", True), ("192.168.1.2", False), ("localhost.org", False)],
)
def test_loopback_is_recognised(settings, host, local):
    settings.PUBLIC_URL = f"http://{host}"
    assert links_are_local() is local


def test_the_people_page_takes_as_many_queries_for_one_worker_as_for_many(client):
    project = make_project("talk")
    counts = []
    for more in (1, 5):
        make_workers(project, "A", more)
        signed_in(client)
        with CaptureQueriesContext(connection) as queries:
            client.get("/p/talk/people")
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_new_link_ends_the_old_one_and_keeps_the_worker(api):
    make_project("talk")
    [old] = api("post", "/talk/invitations", {"role": "B"})
    new = api("post", f"/talk/workers/{old['worker']}/link")
    assert (find_link(old["token"]), find_link(new["token"]).worker.pseudonym) == (None, old["worker"])
    api("delete", f"/talk/workers/{old['worker']}/link", status=204)
    assert (find_link(new["token"]), api("get", "/talk/workers")[0]["has_link"]) == (None, False)


def test_blocking_stops_a_worker_and_frees_their_task_at_once(client):
    spammer, other = invite(make_project("talk", branching=[1], topics=1), "B", 2)
    next_task(spammer.worker, "write")
    client.post(spammer.url)
    access = f"/p/talk/people/workers/{spammer.worker.pseudonym}/access"
    signed_in(client).post(access, {"action": "block"})
    assert client.get(f"/w/talk/{spammer.worker.pseudonym}/").url.endswith("/earnings")
    assert write(other.worker)
    client.post(access, {"action": "unblock"})
    assert client.get(f"/w/talk/{spammer.worker.pseudonym}/").status_code == 200


def test_a_workers_own_cap_overrides_the_projects(client):
    [worker] = make_workers(make_project("talk", topics=3, max_tasks=1), "B")
    write(worker)
    assert next_task(worker, "write").reason == "limit_reached"
    typed = {"outside_id": "Ren", "max_tasks": 2, "judges": "on", "qualified": ""}
    signed_in(client).post(f"/p/talk/people/workers/{worker.pseudonym}", typed)
    worker = Worker.objects.get()
    assert (worker.outside_id, worker.judges, worker.answered) == ("Ren", True, 1)
    assert write(worker)
    assert list(client.get("/p/talk/people", {"search": "ren"}).context["page"]) == [worker]


def test_a_worker_is_found_only_through_their_own_project(client, api):
    make_project("talk")
    [stranger] = make_workers(make_project("other"), "A")
    api("patch", f"/talk/workers/{stranger.pseudonym}", {"blocked": True}, status=404)
    assert signed_in(client).get(f"/p/talk/people/workers/{stranger.pseudonym}").status_code == 404
