import random
from collections import Counter

import pytest

from crowd.audit.rules import audit
from crowd.graph.walks import dialogue_up_to
from crowd.models import Utterance
from crowd.projects.setup import change_project
from crowd.work.tasks import next_task
from crowd.writing.openers import add_openers, continue_dialogue
from dialoguegraph.errors import Refused
from tests.factories import grow, make_project, make_workers, write

pytestmark = pytest.mark.django_db


def on_complete_dialogues(project):
    return {line.pk for end in project.utterances.dialogue_ends() for line in dialogue_up_to(end) if line.turn}


def test_tree_grows_to_its_branching_with_roles_alternating():
    project = make_project(branching=[3, 2, 1])
    grow(project)
    shape = Counter(project.utterances.values_list("turn", "speaker"))
    assert shape == {(0, "A"): 1, (1, "B"): 3, (2, "A"): 6, (3, "B"): 6}


def test_open_dialogue_comes_first_then_the_branch_nearest_the_root_evenly_over_topics():
    project = make_project(topics=2, branching=[2, 2, 2])
    tasks = [write(*make_workers(project, "any")) for _ in range(14)]
    assert [len(task["context"]) for task in tasks] == [1, 2, 3] * 4 + [2, 3]
    assert (
        {task["topic"] for task in tasks[0:6:3]} == {task["topic"] for task in tasks[6:12:3]} == {"Topic 1", "Topic 2"}
    )


def test_nobody_replies_to_themselves_or_twice_to_one_utterance():
    project = make_project(branching=[2, 2])
    (writer,) = grow(project, make_workers(project, "any"))
    assert (project.utterances.written().count(), next_task(writer, "write").reason) == (1, "nothing_for_you")


@pytest.mark.parametrize("speed_of_a", [1, 6])
def test_budget_buys_only_complete_dialogues_on_every_topic(speed_of_a):
    project = make_project(topics=10, branching=[3] * 6, max_utterances=200)
    writers = make_workers(project, "A", 4) * speed_of_a + make_workers(project, "B", 4)
    random.Random(0).shuffle(writers)
    grow(project, writers)
    assert len(on_complete_dialogues(project)) == project.utterances.written().count() == 200
    assert project.utterances.dialogue_ends().values("topic").distinct().count() == 10
    assert audit(project) == []


def test_branch_that_does_not_fit_the_budget_never_opens():
    project = make_project(branching=[2, 2, 2], max_utterances=2)
    assert next_task(*make_workers(project, "B"), "write").reason == "finished"


def test_winding_down_finishes_open_dialogues_and_starts_none():
    project = make_project(topics=3, branching=[2, 2, 2])
    write(*make_workers(project, "B"))
    change_project(project, state="winding_down")
    writers = grow(project)
    assert len(on_complete_dialogues(project)) == project.utterances.written().count() == 3
    assert next_task(writers[0], "write").reason == "finished"


@pytest.mark.parametrize(("topics", "branching"), [(1, [3, 3]), (1, [3, 3, 3, 3, 1]), (3, [1, 1])])
def test_small_project_has_all_three_splits(topics, branching):
    project = make_project(topics=topics, branching=branching)
    grow(project)
    assert set(project.utterances.values_list("split", flat=True)) == {"train", "validation", "test"}
    assert audit(project) == []


def test_fifty_trees_are_split_within_a_point_of_their_quota():
    project = make_project(topics=50, branching=[3, 2])
    grow(project)
    splits = Counter(project.utterances.written().values_list("split", flat=True))
    shares = {split: count / splits.total() for split, count in splits.items()}
    assert shares == pytest.approx({"train": 0.9, "validation": 0.05, "test": 0.05}, abs=0.01)


def test_known_opener_is_not_added_again():
    project = make_project()
    assert add_openers(project, [("Topic 1", " Opener 1? "), ("Topic 1", "Another?"), ("Topic 1", "Another?")]) == 1
    assert (project.topics.count(), project.utterances.count()) == (1, 2)


def test_crowd_continues_an_imported_dialogue_in_its_split():
    project = make_project(topics=0, branching=[1, 1])
    imported = {"project": project, "root_id": 10**9, "split": "test"}
    first = Utterance.objects.create(pk=10**9, key="1", depth=0, speaker="A", text="Hi", **imported)
    last = Utterance.objects.create(pk=10**9 + 1, key="2", parent=first, depth=1, speaker="B", text="Yo", **imported)
    with pytest.raises(Refused, match="last utterance"):
        continue_dialogue(first)
    continue_dialogue(last)
    task = write(*make_workers(project, "A"))
    assert [line["text"] for line in task["context"]] == ["Hi", "Yo"]
    grow(project)
    written = project.utterances.written().order_by("depth").values_list("depth", "speaker", "split")
    assert list(written) == [(2, "A", "test"), (3, "B", "test")]
