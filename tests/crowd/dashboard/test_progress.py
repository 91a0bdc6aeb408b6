import re
from datetime import timedelta
from html import unescape

import pytest
from django.db.models import F
from django.utils import timezone

from crowd.dashboard.progress import count_progress
from crowd.projects.setup import change_project
from crowd.web import recent
from crowd.work.tasks import next_task
from tests.factories import api_headers, grow, label_all, let_time_pass, make_project, make_workers, signed_in, write

pytestmark = pytest.mark.django_db


def remedies(project):
    return [holdup.remedy for holdup in count_progress(project).holdups]


def test_progress_counts_each_stage_and_topic(client):
    project = make_project("chat", topics=2)
    grow(project)
    label_all(project)
    progress = client.get("/api/v1/projects/chat/progress", headers=api_headers()).json()
    assert [progress[name] for name in ["utterances", "dialogues", "spent", "holdups"]] == [14, 8, 90, []]
    assert [(stage["kind"], stage["done"], stage["total"]) for stage in progress["stages"]] == [
        ("write", 12, 12),
        ("label", 42, 42),
    ]
    assert [(topic["name"], topic["written"], topic["dialogues"]) for topic in progress["topics"]] == [
        ("Topic 1", 6, 4),
        ("Topic 2", 6, 4),
    ]
    assert sum(period["tasks"]["write"] for period in progress["throughput"]["periods"]) == 12


def test_a_projects_bare_address_leads_to_the_count_of_flagged_utterances(client):
    project = make_project("chat", topics=2)
    (writer,) = make_workers(project, "B")
    write(writer)
    write(writer, "Write to me@example.org", pasted=True)
    assert "<dt>Flagged</dt><dd>1 " in signed_in(client).get("/p/chat/", follow=True).text


def test_finish_is_forecast_from_the_recent_pace():
    project = make_project(topics=30, branching=[1], time_zone="Asia/Kolkata")
    (writer,) = make_workers(project, "B")
    for _ in range(10):
        write(writer)
    hours = timedelta(hours=5)
    project.tasks.update(started_at=F("started_at") - hours, ended_at=F("ended_at") - hours)
    progress = count_progress(project)
    assert abs(progress.stages[0].expected_finish - (timezone.now() + 2 * hours)) < timedelta(minutes=1)
    assert (progress.throughput.unit, sum(p.tasks["write"] for p in progress.throughput.periods[-7:-4])) == ("hour", 10)


def test_no_finish_is_forecast_for_work_that_is_held_up(client):
    project = make_project("chat", topics=30, branching=[1])
    (writer,) = make_workers(project, "B")
    for _ in range(10):
        write(writer)
    for settings, held_up in [
        ({"state": "paused"}, True),
        ({"max_spend": 40}, True),
        ({"max_tasks": 10}, True),
        ({}, False),
    ]:
        change_project(project, **{"state": "open", "max_spend": None, "max_tasks": None, **settings})
        (stage,) = count_progress(project).stages
        assert (stage.held_up, stage.expected_finish is None) == (held_up, held_up)
        assert ("cannot finish until" in signed_in(client).get("/p/chat/overview").text) == held_up


def test_cap_is_no_holdup_for_the_sake_of_an_expired_lease():
    project = make_project(branching=[1], max_spend=4)
    next_task(make_workers(project, "B")[0], "write")
    assert remedies(project) == ["Raise the cap"]
    let_time_pass(project)
    assert remedies(project) == []


def test_each_holdup_says_what_to_do():
    assert remedies(make_project(topics=0)) == ["Add topics"]
    project = make_project(branching=[3, 2])
    assert remedies(project) == ["Invite 3 role B writers", "Invite 2 role A writers"]
    grow(project, make_workers(project, "B", 2) + make_workers(project, "A", 2))
    assert remedies(project) == ["Invite 1 more role B writer", "Open labelling"]
    assert count_progress(project).holdups[0].problem.startswith("There is nobody for 1 writing task:")
    grow(project)
    label_all(project, annotators=make_workers(project, "annotator", 2))
    assert remedies(project) == ["Invite 1 more annotator"]
    make_workers(project, "annotator")
    change_project(project, state="paused", max_spend=count_progress(project).spent)
    assert remedies(project) == ["Reopen it", "Raise the cap"]


def test_an_invitation_that_is_called_for_is_filled_in(client):
    make_workers(make_project("chat", branching=[1, 2]), "B")
    link = re.search(r'href="([^"]+)">Invite 2 role A', signed_in(client).get("/p/chat/overview").text)[1]
    form = client.get(unescape(link)).context["form"]
    assert (form["role"].value(), form["count"].value()) == ("A", "2")


def test_large_projects_page_does_not_wait_for_the_count(client, monkeypatch):
    monkeypatch.setattr(recent, "SMALL_PROJECT", 2)
    grow(make_project("chat"))
    assert "Counting…" in signed_in(client).get("/p/chat/overview").text
    assert "Complete dialogues" in client.get("/p/chat/overview", headers={"HX-Request": "true"}).text
    assert "Complete dialogues" in client.get("/p/chat/overview").text


def test_cap_that_leaves_too_little_for_a_chain_is_named():
    project = make_project(branching=[1] * 8, max_spend=8 * 4 + 5)
    grow(project)
    (annotator, *_) = label_all(project)
    assert next_task(annotator, "label").reason == "closed"
    assert remedies(project) == ["Raise the cap"]
