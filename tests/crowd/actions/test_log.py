from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import IntegrityError, transaction
from django.test import Client

from crowd.accounts.admins import sign_in_link
from crowd.actions.log import Subject, Via, acting, record
from crowd.graph.removal import remove_utterances
from crowd.models import Action, Admin
from tests.factories import api_headers, grow, make_project, signed_in
from tests.jobs.samples import TOPIC, make_model


@pytest.fixture
def project(db):
    return make_project("talk", branching=(1, 1))


def logged(*fields):
    return list(Action.objects.order_by("pk").values_list(*fields, flat=len(fields) == 1))


def test_page_api_and_command_log_the_same_deed_alike(project, client, api):
    admin = project.admins.create(name="Mika")
    signed_in(client, admin).post("/p/talk/people", {"role": "B", "count": 2})
    api("post", "/talk/invitations", {"role": "B", "count": 2})
    call_command("invite", "talk", "--role=B", "--count=2", "--json", stdout=StringIO())
    admin.delete()
    text = "Invited 2 workers in the role B."
    assert logged("project__slug", "admin", "via", "text") == [
        ("talk", "Mika", "page", text),
        ("talk", "Owner", "api", text),
        ("talk", "Owner", "command", text),
    ]


def test_log_says_what_was_done_and_holds_no_secret_or_workers_text(project, api, client):
    worker = grow(project)[0]
    who, key = worker.pseudonym, worker.utterances.get().key
    make_model(project, TOPIC, "switch")
    api("patch", "/talk", {"state": "paused", "pay_write": "7", "instructions": "Ask Taro."})
    api("patch", f"/talk/workers/{who}", {"outside_id": "taro@example.org", "max_tasks": 3})
    api("post", f"/talk/workers/{who}/link")
    api("post", f"/talk/workers/{who}/bonus", {"amount": 500, "note": "For Taro"})
    api("post", f"/talk/workers/{who}/withhold", {"amount": 100, "note": "Taro pasted"})
    payout = api("post", "/talk/payouts")["id"]
    api("post", "/talk/entrances", {"kind": "prolific", "completion_code": "C0DE"})
    api("post", "/talk/judging", {})
    api("post", "/talk/rulings", {"task": key, "label": "O"})
    api("post", "/talk/snapshots", {"name": "v1"})
    job = api("post", "/talk/jobs", {"recipe": "topic", "preset": "tiny"})["job"]
    api("post", f"/talk/jobs/{job}/cancel")
    api("patch", "/talk/models/switch", {"threshold": 0.4})
    api("post", "/talk/admins", {"name": "Mika"})
    list(client.get("/api/v1/projects/talk/exports/pairs", headers=api_headers()).streaming_content)
    list(signed_in(client).get(f"/p/talk/pay/payouts/{payout}.csv").streaming_content)
    api("post", f"/talk/workers/{who}/erasure", {"erase_text": True})
    assert logged("text") == [
        "Changed instructions, pay write to ¥7, state to paused.",
        f"Changed {who}: max tasks to 3, outside id.",
        f"Revoked the links of {who}.",
        f"Made a new link for {who}.",
        f"Gave {who} a bonus of ¥500.",
        f"Withheld ¥100 from {who}.",
        f"Froze payout {payout}: ¥408 to 2 workers.",
        "Made 1 Prolific link.",
        "Offered 1 dialogue for labelling.",
        f"Ruled that the utterance {key} is O.",
        "Took the snapshot v1.",
        f"Queued job {job}: topic tiny.",
        f"Cancelled job {job}.",
        "Changed switch: threshold to 0.4.",
        "Added the admin Mika.",
        "Made a sign-in link for Mika.",
        "Downloaded talk-pairs.jsonl.",
        f"Downloaded talk-payout-{payout}.csv.",
        f"Revoked the links of {who}.",
        "Removed 2 utterances, counting replies below.",
        f"Erased {who} with their text.",
    ]


def test_refusals_previews_and_what_no_admin_did_leave_no_line(project, api, client, tmp_path):
    worker = grow(project)[0]
    api("post", f"/talk/workers/{worker.pseudonym}/withhold", {"amount": 999, "note": "No"}, status=400)
    signed_in(client).post("/p/talk/people", {"role": "boss"})
    (tmp_path / "topics.csv").write_text("topic,opener\nTea,Milk?\n")
    call_command("import_topics", "talk", tmp_path / "topics.csv", "--dry-run", stdout=StringIO())
    remove_utterances(project, [worker.utterances.get().pk])
    assert logged("text") == []


def test_import_in_another_process_is_logged_as_its_admins(transactional_db, client):
    admin = make_project("talk").admins.create(name="Mika")
    upload = {"kind": "dialogues", "file": SimpleUploadedFile("d.csv", b"id,parent_id,text\n1,,Hi\n")}
    client.post("/api/v1/projects/talk/imports", upload, headers=api_headers(admin))
    assert logged("admin", "via", "text") == [("Mika", "api", "Imported dialogues. Added 1 utterance.")]


def test_admin_reads_only_their_projects_lines(project, client):
    other, mika = make_project("other"), project.admins.create(name="<b>Mika")
    client.post(sign_in_link(mika))
    with acting("Owner", Via.COMMAND):
        for number, where in enumerate([project, other, project, project]):
            record(where, Subject.PAY if number else Subject.DATA, f"Deed {number}.")

    def read(path, admin=None, **query):
        return [row["text"] for row in Client().get(f"/api/v1/{path}", query, headers=api_headers(admin)).json()]

    assert read("actions") == ["Deed 3.", "Deed 2.", "Deed 1.", "Deed 0.", "Signed in."]
    assert read("actions", mika) == read("projects/talk/actions") == ["Deed 3.", "Deed 2.", "Deed 0."]
    assert read("actions", mika, before=Action.objects.last().pk, limit=1) == ["Deed 2."]
    assert read("actions", subject="data") == ["Deed 0."]
    assert read("actions", search="mika") == ["Signed in."]
    pages = [client.get(path).text for path in ("/actions", "/p/talk/actions")]
    assert [("Deed 2." in page, "Deed 1." in page) for page in pages] == [(True, False)] * 2
    assert "&lt;b&gt;Mika" in signed_in(client, Admin.objects.get(is_owner=True)).get("/actions").text


def test_line_can_be_neither_changed_nor_deleted(project):
    with acting("Owner", Via.COMMAND):
        record(project, Subject.DATA, "Deed.")
    for tamper in (lambda: Action.objects.update(text="Other."), Action.objects.all().delete):
        with pytest.raises(IntegrityError), transaction.atomic():
            tamper()
    assert logged("text") == ["Deed."]
