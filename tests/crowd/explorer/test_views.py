import re
from types import SimpleNamespace

import pytest
from django.template.loader import render_to_string

from crowd.explorer.branches import BRANCH
from crowd.graph.removal import remove_utterances
from crowd.models import Flag, Prediction, Ruling, TrainedModel
from crowd.templatetags.exploring import histogram
from tests.dialogues import full_tree, imported, line
from tests.factories import grow, label_all, make_project, make_workers, signed_in, write


@pytest.fixture
def get(db, client):
    signed_in(client)
    return lambda project, path="", **query: client.get(f"/p/{project.slug}/dialogues{path}", query)


def test_trees_are_listed_a_page_at_a_time_with_what_is_live(get):
    project = make_project(topics=21, branching=[1])
    grow(project)
    last = project.utterances.openers().latest("pk")
    remove_utterances(project, [last.replies.get().pk])

    def listed(**query):
        return [(tree["root"].text, tree["size"], tree["turns"]) for tree in get(project, **query).context["page"]]

    assert listed() == [(f"Opener {number}?", 2, 2) for number in range(1, 21)]
    assert listed(page=2) == listed(topic=last.topic_id) == [("Opener 21?", 1, 1)]
    assert get(project, topic="x").status_code == 404


def test_another_projects_utterance_cannot_be_reached(get, client):
    project, theirs = make_project(), make_project().utterances.get()
    pages = [get(project, f"/{theirs.pk}{part}") for part in ["", "/branch", "/acts", "/details"]]
    pages.append(client.post(f"/p/{project.slug}/dialogues/{theirs.pk}/remove"))
    assert [page.status_code for page in pages] == [404] * 5


def test_a_branch_holds_the_nearest_levels_and_all_holds_everything(get):
    project, ids = imported(full_tree(364))
    assert [node["id"] for node in get(project, f"/{ids[0]}/branch").json()["nodes"]] == ids[1 : BRANCH + 1]
    assert [node["id"] for node in get(project, f"/{ids[0]}/branch", all="").json()["nodes"]] == ids[1:]


def test_a_tree_opens_with_the_way_to_any_utterance_and_the_replies_beside_it(get):
    project, ids = imported(full_tree(1093))
    nodes = get(project, f"/{ids[-1]}").context["drawing"]["nodes"]
    assert [node["id"] for node in nodes] == ids[: BRANCH + 1] + ids[361:364] + ids[-3:]


def test_nodes_tell_their_state_and_open_slots(get):
    project = make_project(branching=[2, 2])
    for writer in make_workers(project, "B", 2) + make_workers(project, "A"):
        write(writer)
    root, first, second, below = project.utterances.order_by("pk")
    other = second if below.parent == first else first
    project.flags.all().delete()
    Flag.objects.create(project=project, utterance=other, reason="pasted")
    remove_utterances(project, [below.parent_id])
    nodes = get(project, f"/{root.pk}").context["drawing"]["nodes"]
    assert {n["id"]: ([s for s in ("removed", "hidden", "flagged") if n[s]], n["open_slots"]) for n in nodes} == {
        root.pk: ([], 1),
        below.parent_id: (["removed", "hidden"], 0),
        below.pk: (["hidden"], 0),
        other.pk: (["flagged"], 2),
    }


def test_acts_keep_peoples_consensus_apart_from_the_taggers(get):
    project = make_project(branching=[1, 1])
    grow(project)
    annotators = label_all(project, lambda index, utterance: "O" if index == 2 else "CM.Q")
    root, first, second = project.utterances.order_by("pk")
    Ruling.objects.create(project=project, utterance=second, act="CS.S")
    project.tagger = TrainedModel.objects.create(project=project, name="tagger", recipe="acts", info={})
    project.save()
    Prediction.objects.create(model=project.tagger, utterance=first, act="CM.A")

    acts = get(project, f"/{root.pk}/acts").json()
    assert [acts["agreed"][str(each.pk)] for each in (first, second)] == ["CM.Q", "CS.S"]
    assert acts["tagged"] == {str(first.pk): "CM.A"}
    details = get(project, f"/{first.pk}/details").text
    shown = ["by consensus", "by tagger", first.author.pseudonym, *(each.pseudonym for each in annotators)]
    assert [part for part in shown if part not in details] == []


def test_the_corpus_is_described_without_what_is_removed(get, api):
    project, ids = imported(line(3), ["猫が好きです。", "猫が来た", "消す"], language="ja")
    remove_utterances(project, [ids[2]])
    figures = api("get", f"/{project.slug}/statistics")
    assert (figures["utterances"], figures["characters"]["counts"]) == (2, {"4": 1, "7": 1})
    assert (figures["vocabulary"]["distinct_1"], figures["vocabulary"]["distinct_2"]) == (6 / 8, 5 / 6)
    assert "MeCab with IPAdic" in get(project, "/corpus").text


def test_an_outlier_shares_the_last_bar_of_a_chart(get):
    project, _ = imported(line(201), ["ab"] * 200 + ["c" * 9_000])
    assert "<title>3 to 9,000: 1</title>" in get(project, "/corpus").text


def test_an_empty_project_says_what_to_do(get):
    project = make_project(topics=0)
    assert all("Add topics" in get(project, path).text for path in ["", "/corpus"])


def test_many_labels_are_folded_by_act(client, db):
    project = make_project("chat", branching=[1], raters=6)
    grow(project)
    label_all(project, lambda annotator, utterance: "O" if annotator else "CM.S")
    details = signed_in(client).get(f"/p/chat/dialogues/{project.utterances.first().pk}/details").text
    assert re.findall("<summary>(.+?)</summary>", details) == ["CM.S × 1", "O × 5"]


def test_a_histogram_says_where_a_bar_holds_several_values():
    lengths = SimpleNamespace(counts={**dict.fromkeys(range(60), 10), 500: 1}, mean=30, median=30, max=500)
    drawn = render_to_string("explorer/histogram.html", histogram(lengths, "Lengths", 1))
    assert "Each bar adds up 2 values. The last bar holds 60 and above." in drawn
