import json

import pytest

import dialoguegraph
from crowd.exports.exporting import stream_export, write_export
from crowd.exports.snapshots import take_snapshot
from crowd.graph.removal import remove_utterances
from crowd.imports.dialogues import import_dialogues
from crowd.models import Prediction, Ruling, TrainedModel
from dialoguegraph.writing.catalogue import KINDS, Export
from tests.factories import grow, label_all, make_project, make_workers, write

pytestmark = pytest.mark.django_db


def rows(project, kind, **choices):
    return [json.loads(line) for line in b"".join(stream_export(project, Export(kind, **choices))).splitlines()]


def test_labels_multiply_nothing():
    project = make_project(branching=[3, 3])
    grow(project)
    label_all(project)
    counts = {kind: len(rows(project, kind)) for kind in ("utterances", "pairs", "paths", "labels")}
    assert counts == {"utterances": 13, "pairs": 12, "paths": 9, "labels": 39}


def test_an_utterance_has_every_column_and_people_have_only_pseudonyms(project):
    project.workers.update(outside_id="ann@example.org")
    reply = project.utterances.filter(depth=1).earliest("id")
    assert next(row for row in rows(project, "utterances") if row["id"] == reply.key) == {
        "id": reply.key,
        "parent_id": reply.parent.key,
        "text": reply.text,
        "topic": reply.topic.name,
        "speaker": "B",
        "split": reply.split,
        "act": "CM.A",
        "depth": 1,
        "author": reply.author.pseudonym,
        "predicted_act": None,
    }
    annotators = project.workers.filter(role="annotator").values_list("pseudonym", flat=True)
    assert {row["worker"] for row in rows(project, "labels")} == set(annotators)


@pytest.mark.parametrize("kind", KINDS)
def test_the_database_and_the_library_write_the_same_bytes(project, kind, tmp_path, monkeypatch):
    make_project("other", topics=3)
    snapshot = dialoguegraph.load(take_snapshot(project, project.name).folder)
    name = f"file.{KINDS[kind].formats[0]}"
    snapshot.export(kind, tmp_path / "library" / name)
    monkeypatch.setattr("crowd.graph.bulk.BLOCK_BYTES", 100)
    write_export(project, Export(kind), tmp_path / "database" / name)
    assert (tmp_path / "database" / name).read_bytes() == (tmp_path / "library" / name).read_bytes()


def test_an_unfinished_dialogue_gives_pairs_but_no_path():
    project = make_project()
    write(*make_workers(project, "B"))
    assert (len(rows(project, "pairs")), rows(project, "paths")) == (1, [])


def test_a_removed_subtree_and_its_labels_are_left_out(project):
    removed = project.utterances.filter(depth=1).earliest("id")
    gone = {removed.key, *removed.replies.values_list("key", flat=True)}
    remove_utterances(project, [removed.pk])
    kept = {row["id"] for row in rows(project, "utterances")}
    assert kept == set(project.utterances.values_list("key", flat=True)) - gone
    assert {row["task"] for row in rows(project, "labels")} == kept
    assert len(rows(project, "paths")) == 6


def test_a_ruling_sets_the_act_and_only_the_chosen_model_sets_the_prediction():
    project = make_project()
    opener = project.utterances.get()
    Ruling.objects.create(project=project, utterance=opener, act="O")
    for name, act in (("old", "CS.S"), ("new", "CM.Q")):
        project.tagger = TrainedModel.objects.create(project=project, name=name, recipe="acts", info={})
        Prediction.objects.create(model=project.tagger, utterance=opener, act=act)
    write(*make_workers(project, "B"))
    assert [(row["act"], row["predicted_act"]) for row in rows(project, "utterances")] == [("O", "CM.Q"), (None, None)]
    assert rows(project, "labels") == []


@pytest.mark.parametrize("kind", ["utterances", "pairs", "paths"])
@pytest.mark.parametrize(("column", "value"), [("split", "test"), ("topic", "Topic 2")])
def test_a_filter_picks_rows_of_the_whole_export(project, kind, column, value):
    assert rows(project, kind, **{column: value}) == [row for row in rows(project, kind) if row[column] == value] != []


def test_labels_are_filtered_by_their_utterance(project):
    tested = {row["id"] for row in rows(project, "utterances", split="test")}
    assert rows(project, "labels", split="test") == [row for row in rows(project, "labels") if row["task"] in tested]


def test_an_imported_dialogue_of_5000_turns_is_one_path(tmp_path):
    project = make_project(topics=0)
    (tmp_path / "long.csv").write_text("dialogue_id,text\n" + "".join(f"1,Turn {turn}\n" for turn in range(5000)))
    import_dialogues(project, tmp_path / "long.csv")
    assert [row["utterances"] for row in rows(project, "paths")] == [[f"Turn {turn}" for turn in range(5000)]]


def test_an_export_asks_the_database_nothing_once_it_has_begun(project, django_assert_num_queries):
    chunks = stream_export(project, Export("huggingface"))
    with django_assert_num_queries(0):
        assert b"".join(chunks).startswith(b"PK")
