import pytest

from crowd.explorer.search import PAGE, search
from crowd.graph.removal import remove_utterances
from dialoguegraph.errors import Refused
from tests.dialogues import imported, line
from tests.factories import make_project, signed_in

TEXTS = [
    "I like Cats.",
    "猫が好きです",
    "我喜欢猫",
    "100% sure",
    'a_b "it\'s" c\\d',
    "ÉCLAIR",
    "Tシャツ",
    "<b>bold</b>",
]


def test_search_finds_any_part_in_any_case_and_takes_every_sign_as_text(db):
    imported(line(len(TEXTS)), TEXTS)
    project, _ = imported(line(len(TEXTS)), TEXTS)
    expected = {
        "cAT": [0],
        "ke c": [0],
        "猫": [1, 2],
        "好き": [1],
        "喜欢": [2],
        "éclair": [5],
        "tシ": [6],
        "%": [3],
        "_": [4],
        '"it\'s"': [4],
        "\\": [4],
        "C\\D": [4],
        "i%e": [],
        "c_t": [],
        "é%": [],
        "犬": [],
    }
    found = {query: search(project, query).utterances for query in expected}
    assert {query: [TEXTS.index(each.text) for each in rows] for query, rows in found.items()} == expected


def test_search_finds_an_utterance_by_its_whole_id(db):
    project = make_project(topics=2)
    wanted = project.utterances.last()
    assert [search(project, key).utterances for key in (wanted.key, wanted.key[:-1])] == [[wanted], []]


@pytest.mark.parametrize("query", [" ", "a" * 201, "a\x00"])
def test_an_unusable_query_is_refused(db, query):
    with pytest.raises(Refused):
        search(make_project(), query)


@pytest.mark.parametrize("first_look", [10, PAGE - 1, PAGE, 1_000])
def test_the_api_pages_through_every_match_once_and_says_what_is_removed(api, monkeypatch, first_look):
    monkeypatch.setattr("crowd.explorer.search.FIRST_LOOK", first_look)
    project, ids = imported(line(PAGE + 2))
    remove_utterances(project, [ids[-2]])
    first = api("get", f"/{project.slug}/search?q=line")
    second = api("get", f"/{project.slug}/search?q=line&after={first['next']}")
    assert [row["id"] for row in first["utterances"] + second["utterances"]] == [f"n{n}" for n in range(PAGE + 2)]
    assert [(row["removed"], row["hidden"]) for row in second["utterances"]] == [(True, True), (False, True)]
    assert second["next"] is None


def test_search_keeps_to_a_topic(api, client):
    project = make_project("chat", topics=2)
    assert [row["text"] for row in api("get", "/chat/search?q=opener&topic=Topic 2")["utterances"]] == ["Opener 2?"]
    api("get", "/chat/search?q=opener&topic=Other", status=404)
    topic = project.topics.get(name="Topic 1")
    page = signed_in(client).get("/p/chat/dialogues", {"q": "opener", "topic": topic.pk})
    assert [each.text for each in page.context["found"].utterances] == ["Opener 1?"]


def test_the_page_marks_a_match_far_into_a_text_and_escapes_it(db, client):
    project, _ = imported([None], ["x" * 5_000 + "<b>Bold</b>"])
    page = signed_in(client).get(f"/p/{project.slug}/dialogues", {"q": "<B>bold"}).text
    assert f"…{'x' * 120}<mark>&lt;b&gt;Bold</mark>&lt;/b&gt;" in page
