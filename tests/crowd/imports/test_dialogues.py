import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from crowd.audit.rules import audit
from crowd.graph.removal import remove_utterances, restore_utterance
from crowd.imports import storage
from crowd.imports.dialogues import import_dialogues
from crowd.models import Judgment, Topic, Utterance, Worker
from dialoguegraph.errors import Refused
from tests.factories import make_project, make_workers, write
from tests.files import save

HEADER = "id,parent_id,text,topic,speaker,split,act,author\n"
TREE = HEADER + 'c,b," C\n\\. ",,,,,\na,,A,Food,,test,greet,ann@example.org\nb,a,B,,,,ask,\n'


@pytest.fixture
def project(db):
    return make_project(topics=0)


def stored(project):
    fields = "key", "parent__key", "root__key", "depth", "speaker", "topic__name", "split", "text"
    return list(project.utterances.order_by("pk").values_list(*fields))


def conversations(first, last):
    return "dialogue_id,text\n" + "".join(f"{number},Hi\n{number},Hello\n" for number in range(first, last))


def test_dialogues_are_stored_parents_first_and_open_no_slots(project, tmp_path):
    report = import_dialogues(project, save(tmp_path, TREE))

    assert str(report) == "Added 3 utterances and 2 labels.\nThe project takes its acts from this file: ask, greet."
    assert stored(project) == [
        ("a", None, "a", 0, "A", "Food", "test", "A"),
        ("b", "a", "a", 1, "B", "Food", "test", "B"),
        ("c", "b", "a", 2, "A", "Food", "test", " C\n\\. "),
    ]
    assert set(project.judgments.values_list("utterance__key", "choice")) == {("a", "greet"), ("b", "ask")}
    assert not project.slots.exists()
    assert audit(project) == []


def test_a_dialogue_of_5000_turns_is_stored(project, tmp_path):
    import_dialogues(project, save(tmp_path, "dialogue_id,text\n" + "d,text\n" * 5_000))
    assert stored(project)[-1] == ("d-4999", "d-4998", "d-0", 4_999, "B", None, "train", "text")


def test_a_repeat_adds_nothing_and_says_so(project, tmp_path):
    import_dialogues(project, save(tmp_path, TREE))
    report = import_dialogues(project, save(tmp_path, TREE))
    assert str(report) == "Nothing was added. The project already has 3 utterances from this file."
    assert [model.objects.count() for model in (Utterance, Judgment, Topic, Worker)] == [3, 2, 1, 2]


def test_a_preview_stores_nothing(project, tmp_path):
    report = import_dialogues(project, save(tmp_path, TREE), store=False)
    assert report.summary == "Ready to add 3 utterances and 2 labels."
    assert [row["id"] for row in report.sample] == ["a", "b", "c"]
    assert [model.objects.count() for model in (Utterance, Judgment, Topic, Worker)] == [0, 0, 0, 0]


def test_a_failure_after_loading_leaves_nothing(project, tmp_path, monkeypatch):
    def fail(project, names):
        raise Refused("No.")

    monkeypatch.setattr("crowd.imports.label_plan.adopt_scheme", fail)
    with pytest.raises(Refused):
        import_dialogues(project, save(tmp_path, TREE))
    assert [model.objects.count() for model in (Utterance, Judgment, Topic, Worker)] == [0, 0, 0, 0]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("b,a,Other", "already has the id 'b' with another text: 'B' there, 'Other' here"),
        ("b,,B", "with another parent_id"),
        ("b,a,B,Sport", "with another topic"),
        ("b,a,B,,A", "with another speaker"),
        ("b,a,B,,,train", "with another split"),
        ("a,,A,,,,,bob", "with another author"),
        ("d,c,D,,,train", "it is in train, but replies to an utterance in test"),
        ("d,c,D,,,,shout", r"the label 'shout' is not one of the project's acts \(ask, greet\)"),
    ],
)
def test_a_row_at_odds_with_the_project_stops_the_whole_file(project, tmp_path, row, problem):
    import_dialogues(project, save(tmp_path, TREE))
    with pytest.raises(Refused, match=f"^Row 3: .*{problem}"):
        import_dialogues(project, save(tmp_path, f"{HEADER}new,,New\n{row}\n"))
    assert project.utterances.count() == 3


def test_new_rows_hang_below_known_ones(project, tmp_path):
    import_dialogues(project, save(tmp_path, TREE))
    report = import_dialogues(project, save(tmp_path, f"{HEADER}e,d,E\nb,a,B\nd,b,D\n"))
    assert report.summary == "Added 2 utterances. The project already has 1 utterance from this file."
    assert stored(project)[3:] == [
        ("d", "b", "a", 2, "A", "Food", "test", "D"),
        ("e", "d", "a", 3, "B", "Food", "test", "E"),
    ]
    assert audit(project) == []


def test_replies_to_a_removed_utterance_stay_hidden_until_it_is_restored(project, tmp_path):
    import_dialogues(project, save(tmp_path, TREE))
    remove_utterances(project, [project.utterances.get(key="b").pk])
    import_dialogues(project, save(tmp_path, f"{HEADER}d,c,D\ne,d,E\n"))
    assert [utterance.key for utterance in project.utterances.live()] == ["a"]
    restore_utterance(project.utterances.get(key="b"))
    assert project.utterances.live().count() == 5


def test_nothing_is_imported_into_a_tree_that_writers_grow(db, tmp_path):
    project = make_project()
    with pytest.raises(Refused, match=r"^Row 2: .* writers grow"):
        import_dialogues(project, save(tmp_path, f"{HEADER}d,{project.utterances.get().key},D\n"))


def test_another_projects_utterances_are_not_parents(project, tmp_path):
    import_dialogues(make_project(topics=0), save(tmp_path, TREE))
    import_dialogues(project, save(tmp_path, f"{HEADER}a,,Another A\n"))
    with pytest.raises(Refused, match="no utterance has the id 'c'"):
        import_dialogues(project, save(tmp_path, f"{HEADER}d,c,D\n"))


def test_the_quota_holds_over_many_small_imports(project, tmp_path):
    for first in range(0, 40, 4):
        import_dialogues(project, save(tmp_path, conversations(first, first + 4)))
    assert Counter(project.utterances.values_list("split", flat=True)) == {"train": 72, "validation": 4, "test": 4}


def test_an_author_gets_a_pseudonym_that_differs_between_projects(project, tmp_path):
    for each in (project, make_project(topics=0)):
        import_dialogues(each, save(tmp_path, TREE))
    authors = [utterance.author for utterance in Utterance.objects.filter(key="a")]
    assert {(author.role, author.outside_id) for author in authors} == {("imported", "ann@example.org")}
    assert authors[0].pseudonym != authors[1].pseudonym


def in_thread(pool, work, *arguments):
    def run():
        try:
            return work(*arguments)
        finally:
            connection.close()

    return pool.submit(run)


def test_writers_go_on_during_an_import_and_a_second_import_waits(transactional_db, tmp_path, monkeypatch):
    project = make_project()
    [writer] = make_workers(project, "B")
    loaded, go_on, load = threading.Event(), threading.Event(), storage.load

    def load_and_wait(*arguments):
        load(*arguments)
        loaded.set()
        assert go_on.wait(30)

    monkeypatch.setattr(storage, "load", load_and_wait)
    with ThreadPoolExecutor(3) as pool:
        first = in_thread(pool, import_dialogues, project, save(tmp_path, conversations(0, 20)))
        assert loaded.wait(30)
        second = in_thread(pool, import_dialogues, project, save(tmp_path, conversations(10, 30)))
        try:
            assert in_thread(pool, write, writer).result(20)
        finally:
            go_on.set()
    assert [(done.result().added, done.result().known) for done in (first, second)] == [(40, 0), (20, 20)]
    assert audit(project) == []
