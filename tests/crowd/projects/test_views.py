import re
from datetime import time

import pytest

from crowd.models import Project
from crowd.projects.forms import NewProjectForm, SettingsForm
from crowd.projects.setup import blank_project, change_project
from crowd.projects.starters import LANGUAGES, starters
from crowd.projects.terms import terms_of
from tests.factories import make_project, make_workers, signed_in, write

pytestmark = pytest.mark.django_db


def as_shown(form, **changes):
    """What a browser would send for the form, after some changes."""
    values = {name: field.value() for field in form for name in (field.name, field.html_initial_name)} | changes
    return {name: str(value).replace("\n", "\r\n") for name, value in values.items() if value not in (None, False)}


def create(client, **typed):
    return signed_in(client).post("/new", as_shown(NewProjectForm(None, blank_project()), **typed))


def test_a_short_name_alone_makes_a_project_with_the_defaults(client):
    assert create(client, slug="talk").url == "/p/talk/topics"
    assert terms_of(Project.objects.get()) == terms_of(blank_project()) | {"slug": "talk"}


def test_choosing_dollars_does_not_turn_the_default_yen_into_dollars(client):
    create(client, slug="talk", currency="USD", pay_review="0")
    assert Project.objects.values_list("pay_write", "pay_label", "pay_review").get() == (4, 1, 0)


def test_loading_a_file_from_the_topics_page_reads_it_as_topics(client):
    make_project("talk")
    link = re.search(r'href="([^"]+)">Load a file', signed_in(client).get("/p/talk/topics").text)[1]
    assert client.get(link).context["kind"] == "topics"


def test_the_form_shows_every_field_once():
    form = NewProjectForm(None, blank_project())
    assert sorted(field.name for group in form.groups() for field in group["fields"]) == sorted(form.fields)


def test_amounts_acts_and_lists_are_stored_as_meant(client):
    acts = "ask | Question | Wants to know | Why | how?\n\ntell\tStatement"
    typed = {"currency": "usd", "pay_write": "0.25", "max_spend": "100", "depth": 3, "branching": "３, 2、1"}
    create(client, slug="talk", own_acts=acts, word_list=" spam \n\nfree money", instructions="One\nTwo", **typed)
    project = Project.objects.get()
    assert (project.currency, project.pay_write, project.max_spend) == ("USD", 25, 10_000)
    assert (project.branching, project.word_list, project.instructions) == (
        [3, 2, 1],
        ["spam", "free money"],
        "One\nTwo",
    )
    assert project.own_acts == [
        {"name": "ask", "title": "Question", "definition": "Wants to know", "example": "Why | how?"},
        {"name": "tell", "title": "Statement"},
    ]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[("slug", "taken"), ("slug", "two words"), ("branching", "3,2"), ("branching", "many"), ("branching", "0")],
        *[("depth", "0"), ("pay_write", "0.5"), ("pay_write", "1e11"), ("currency", "yen"), ("language", "elvish")],
        *[
            ("time_zone", "Tokyo"),
            ("closes_at", "17:00"),
            ("own_acts", "a\na"),
            ("own_acts", "| title"),
            ("title", "\0"),
        ],
    ],
)
def test_a_bad_setting_is_named_and_what_was_typed_is_kept(client, field, value):
    make_project("taken")
    page = create(client, **{"slug": "talk", "instructions": "Be kind.", field: value})
    assert list(page.context["form"].errors) == [field]
    assert "Be kind." in page.text
    assert Project.objects.count() == 1


def test_saving_the_settings_changes_only_what_was_edited(client):
    acts = [{"name": "a|b", "definition": "Two\nlines"}, {"name": "c"}]
    hours = {"opens_at": time(0, 0, 1), "closes_at": time(0, 0)}
    project = make_project("talk", branching=[3, 1], currency="KWD", own_acts=acts, word_list=["x", "y z"], **hours)
    write(make_workers(project, "B")[0])
    left_open = as_shown(SettingsForm(None, project), title="Talk")
    meanwhile = terms_of(change_project(project, state="paused", max_spend=500))
    signed_in(client).post("/p/talk/settings", left_open)
    assert terms_of(Project.objects.get()) == meanwhile | {"title": "Talk"}


def test_each_language_has_fifty_different_starters():
    assert [len(set(starters(language).values())) for language in LANGUAGES] == [50, 50, 50]


def test_starters_come_in_the_projects_language_and_are_added_once(client):
    project = make_project("talk", topics=0, language="zh-Hans")
    signed_in(client).post("/p/talk/topics/starters", {"topics": ["旅行", "音乐"]})
    assert sorted(project.topics.values_list("name", flat=True)) == ["旅行", "音乐"]
    assert "Added 48 openers" in client.post("/p/talk/topics/starters", {"all": ""}, follow=True).text
    assert "Nothing was added" in client.post("/p/talk/topics/starters", {"all": ""}, follow=True).text


def test_an_opener_is_added_as_text_and_can_be_removed_and_restored(client):
    project = make_project("talk", topics=0)
    page = signed_in(client).post("/p/talk/topics", {"topic": "<b>Tea</b>", "opener": "Milk?\r\nSugar?"}, follow=True)
    assert "&lt;b&gt;Tea" in page.text
    opener = project.utterances.get(text="Milk?\nSugar?")
    writer = make_workers(project, "B")[0]
    client.post(f"/p/talk/topics/openers/{opener.pk}")
    assert write(writer) is None
    client.post(f"/p/talk/topics/openers/{opener.pk}", {"restore": ""})
    assert write(writer)["topic"] == "<b>Tea</b>"
