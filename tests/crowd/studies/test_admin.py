import csv
import io
import json
from types import SimpleNamespace

import pytest

from crowd.chat.bots import Unavailable
from crowd.models import Action, Conversation, Slot
from crowd.recruiting.entrances import admit, open_entrances
from crowd.studies import preparing
from crowd.studies.progress import progress_of
from crowd.work.tasks import next_task
from tests.factories import api_headers, make_project, make_workers, signed_in
from tests.studies import CURIOUS, PARROT, SCRIPTS, chat, make_tested_project, open_study, rate_all

NEW = {"protocol": "replies", "models": [CURIOUS, PARROT]}


@pytest.fixture(autouse=True)
def prepare_in_this_process(models, monkeypatch):
    """Another process would see neither the test's transaction nor its scripted models."""

    def start_errand(project, work, **arguments):
        work(project, errand := SimpleNamespace(name="ended"), **arguments)
        return errand

    monkeypatch.setattr(preparing, "start_errand", start_errand)
    monkeypatch.setattr(preparing, "WAITS", [0])


def fetch(client, study, name):
    reply = client.get(f"/api/v1/projects/{study.project.slug}/studies/{study.pk}/{name}", headers=api_headers())
    return b"".join(reply.streaming_content).decode("utf-8-sig") if reply.streaming else reply.status_code


def test_a_study_is_created_opened_and_read_through_the_api(api):
    project = make_tested_project(slug="talk")
    study = api("post", "/talk/studies", NEW | {"raters": 1, "seed": 3})
    assert (study["state"], study["items"], study["progress"]["cost_left"]) == ("paused", 4, 16)
    (rater,) = make_workers(project, "rater")
    assert rate_all(rater) == []
    address = f"/talk/studies/{study['id']}"
    api("patch", address, {"open": True})
    rate_all(rater)
    assert [row["mean"] for row in api("get", f"{address}/results")["questions"][0]["models"]] == [2, 0]
    assert [(each["progress"]["tasks_done"], each["progress"]["spent"]) for each in api("get", "/talk/studies")] == [
        (4, 16)
    ]
    assert "stays on record" in api("delete", address, status=400)["detail"]

    unused = api("post", "/talk/studies", NEW)
    api("delete", f"/talk/studies/{unused['id']}", status=204)
    assert (Slot.objects.count(), Conversation.objects.count()) == (4, 8)
    make_project("other")
    api("get", address.replace("talk", "other"), status=404)


def test_bad_settings_are_refused_by_field(api):
    project = make_tested_project(slug="talk")
    changes = [{"protocol": "vote"}, {"models": []}, {"models": [PARROT] * 2}, {"models": ["none"]}, {"items": 5}]
    changes += [{"items": 0}, {"turns": 2}, {"raters": 21}, {"seed": 2**31}, {"title": "\0"}, {"judges": 3}]
    for change in changes:
        assert api("post", "/talk/studies", NEW | change, status=400).keys() == change.keys()
    assert list(api("post", "/talk/studies", NEW | {"protocol": "engagement", "human": True}, status=400)) == ["human"]
    project.utterances.update(split="train")
    assert "has no test contexts" in api("post", "/talk/studies", NEW, status=400)["items"][0]
    assert not project.studies.exists()


def test_a_preparation_outlasts_a_short_failure_and_resumes_after_a_long_one(api, models, client):
    failures = iter([True, False, False, True, True])

    def fail_at_times():
        if next(failures, False):
            raise Unavailable("It is down.")

    models.before = fail_at_times
    make_tested_project(6, slug="talk")
    study = api("post", "/talk/studies", NEW)
    address = f"/talk/studies/{study['id']}"
    assert (study["state"], study["progress"]["prepared"]) == ("preparing", 6)
    assert "outside/parrot: It is down." in signed_in(client).get(f"/p{address}").text
    api("patch", address, {"open": True}, status=400)
    study = api("post", f"{address}/prepare")
    assert (study["state"], study["problem"], len(models.prompts)) == ("paused", "", 12)
    api("post", f"{address}/prepare")
    assert [action.text for action in Action.objects.order_by("pk")][1:] == [f"Resumed preparing study {study['id']}."]


def test_the_cost_foreseen_for_chats_and_their_rating_is_what_is_spent():
    project = make_tested_project(1)
    study = open_study(project, "human-chat", turns=2, raters=2)
    before = progress_of(study)
    raters = make_workers(project, "rater", 2)
    chat(raters[0])
    for rater in raters:
        rate_all(rater)
    after = progress_of(study)
    assert (before.cost_left, before.tasks, before.people_short) == (after.spent, after.tasks_done, 2)
    assert (after.spent, after.cost_left) == (2 * 30 + 2 * 4 * 2, 0)


def test_downloads_hold_the_ratings_under_pseudonyms_and_keep_text_as_text(client, monkeypatch):
    monkeypatch.setitem(SCRIPTS, PARROT, lambda turns: "=1+1\u2028<b>")
    project = make_tested_project(1)
    study = open_study(project, "replies", human=True, raters=1)
    (rater,) = make_workers(project, "rater")
    project.workers.update(outside_id="ann@example.org")
    rate_all(rater, score=lambda text: "=TW".index(text[0]))

    ratings = list(csv.DictReader(io.StringIO(fetch(client, study, "ratings.csv"))))
    assert [(row["model"], row["text"], row["score"], row["worker"]) for row in ratings] == [
        ("human", "True reply 0", "1", rater.pseudonym),
        (CURIOUS, "Why 0 renepO 1?", "2", rater.pseudonym),
        (PARROT, "'=1+1\u2028<b>", "0", rater.pseudonym),
    ]
    pairs = [json.loads(line) for line in fetch(client, study, "preferences.jsonl").splitlines()]
    assert [(pair["model_chosen"], pair["model_rejected"]) for pair in pairs] == [
        *[(CURIOUS, "human"), (CURIOUS, PARROT)],
        ("human", PARROT),
    ]
    assert pairs[0]["prompt"] == [{"role": "user", "content": "Opener 0"}]
    for name in ["results.csv", "results.tex", "dialogues.jsonl", "ratings.jsonl"]:
        assert "outside/curious" in (content := fetch(client, study, name))
        assert "example.org" not in content
    assert fetch(client, study, "ratings.tex") == 404
    assert "&lt;b&gt;" in signed_in(client).get(f"/p/{project.slug}/studies/{study.pk}/dialogues").text


def test_an_engagement_test_exports_its_chats_and_no_pairs(client):
    project = make_tested_project(1)
    study = open_study(project, "engagement", [PARROT])
    (rater,) = make_workers(project, "rater")
    lines = chat(rater)["chats"][0]["lines"]
    assert json.loads(fetch(client, study, "dialogues.jsonl")) == {
        "item_id": "o0",
        "dialogue": Conversation.objects.get().pk,
        "model": PARROT,
        "context": ["Opener 0"],
        "lines": lines,
        "worker": rater.pseudonym,
        "position": 1,
        "length": 5,
        "ending": "repeated",
    }
    assert fetch(client, study, "preferences.jsonl") == 400


def test_someone_who_comes_by_a_raters_link_only_rates():
    project = make_tested_project(1)
    open_study(project, "replies")
    worker = admit(open_entrances(project, "open", role="rater")[0], "token")
    assert (worker.role, worker.judges, len(rate_all(worker))) == ("rater", False, 1)
    assert next_task(worker, "write").task is None
