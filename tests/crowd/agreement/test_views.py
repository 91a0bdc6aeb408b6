import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from crowd.agreement.reports import measure_project
from crowd.agreement.rulings import rule
from crowd.labelling.offers import open_judging
from crowd.web import recent
from tests.factories import make_project, signed_in

PAGES = ["agreement", "disputes", "rulings", "act_statistics"]


@pytest.fixture
def admin(client, db):
    return signed_in(client)


def url(name, project):
    return reverse(name, args=[project.slug])


def rulings(project):
    return list(project.rulings.order_by("utterance").values_list("utterance__key", "act", "gold"))


def upload(admin, project, text):
    return admin.post(url("rulings", project), {"file": SimpleUploadedFile("gold.csv", text.encode())}, follow=True)


@pytest.mark.parametrize("name", PAGES)
def test_an_empty_page_says_what_to_do(admin, name):
    assert 'class="empty"' in admin.get(url(name, make_project())).text


def test_the_report_gives_kappa_its_meaning_and_its_method(admin, project, opener):
    page = admin.get(url("agreement", project)).text
    report = measure_project(project)
    assert f"{report['fleiss_kappa']:.4f}" in page
    assert "Agreement is almost perfect" in page
    assert "different numbers of raters" in page
    assert "simulated" not in page
    project.is_demo = True
    project.save()
    assert "simulated labels" in admin.get(url("agreement", project)).text


def test_opening_a_sample_and_then_the_rest(admin, project):
    def open_work(**fields):
        return admin.post(url("agreement", project), {"kind": "label", **fields}, follow=True).text

    assert "greater than or equal to 1" in open_work(sample=0)
    page = open_work(sample=1)
    assert "1 more dialogue: 3 utterances, in 3 tasks" in page
    assert "0 of 3 tasks done" in page
    assert "invite 3 more annotators" in page
    assert "3 more dialogues: 4 utterances" in open_work()
    assert "Nothing was added" in open_work()
    assert "Peer review is open" in open_work(kind="review")


def test_a_large_projects_figures_come_after_the_page(admin, project, opener, monkeypatch):
    monkeypatch.setattr(recent, "SMALL_PROJECT", 10)
    assert "Working out the figures" in admin.get(url("agreement", project)).text
    assert "Agreement is" in admin.get(url("agreement", project), {"wait": 1}).text


def test_users_text_stays_text_on_every_page_and_in_the_csv(admin, project, opener):
    name = "=<script>1</script>"
    project.topics.update(name=name)
    project.utterances.filter(pk=opener.pk).update(text=name, key=name)
    project.judgments.filter(choice="CM.Q").update(choice=name)
    for page in PAGES:
        assert "<script>1" not in admin.get(url(page, project)).text
    content = b"".join(admin.get(url("agreement_csv", project)).streaming_content).decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(content)))
    assert {row["name"] for row in rows if row["table"] == "per_topic"} == {"'" + name}
    assert {"overall", "pairs", "confusion", "transitions", "context"} <= {row["table"] for row in rows}


def test_a_ruling_is_made_turned_to_gold_and_withdrawn(admin, project, opener):
    def change(**fields):
        admin.post(url("change_ruling", project), {"task": opener.key, **fields})
        return rulings(project)

    assert change(label="nonsense") == []
    assert change(label="O") == [(opener.key, "O", False)]
    assert change(label="CM.Q", gold="on") == [(opener.key, "CM.Q", True)]
    assert change(label="CM.Q") == [(opener.key, "CM.Q", False)]
    assert change() == []


def test_another_projects_utterance_cannot_be_ruled_on(admin, project):
    other = make_project()
    fields = {"task": other.utterances.get().key, "label": "O"}
    reply = admin.post(url("change_ruling", project), fields, headers={"HX-Request": "true"})
    assert "No utterance of this project" in reply.text
    assert rulings(project) == rulings(other) == []


def test_gold_is_refused_while_the_utterance_is_being_labelled_and_the_ruling_stays(admin, project):
    key = project.utterances.first().key
    rule(project, key, "O")
    open_judging(project)
    fields = {"task": key, "label": "CM.S", "gold": "on"}
    reply = admin.post(url("change_ruling", project), fields, headers={"HX-Request": "true"})
    assert "still being labelled" in reply.text
    assert rulings(project) == [(key, "O", False)]


def test_gold_items_come_from_a_file(admin, project):
    first, second, third = project.utterances.order_by("pk").values_list("key", flat=True)[:3]
    page = upload(admin, project, f"\ufeffID,Act\r\n{first}, O\r\n{second},cm.s\r\n{third},\r\n{first},O\r\n").text
    assert "Gold items set: 2" in page
    assert rulings(project) == [(first, "O", True), (second, "CM.S", True)]


@pytest.mark.parametrize(
    ("row", "problem"),
    [("nobody,O", "Row 3: no utterance"), ("{},X", "is not one of the project"), ("{},CM.S", "another act")],
)
def test_a_broken_gold_file_names_the_row_and_adds_nothing(admin, project, row, problem):
    key = project.utterances.first().key
    assert problem in upload(admin, project, f"task,label\n{key},O\n{row.format(key)}\n").text
    assert rulings(project) == []
