from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowd.audit.rules import audit
from crowd.labelling.chains import cut_chains
from crowd.labelling.gold import add_gold
from crowd.labelling.offers import Opened, open_judging, utterances_in
from crowd.work.tasks import answer_task, next_task, skip_task
from dialoguegraph.errors import Refused
from tests.factories import grow, label_all, make_project, make_workers, write


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.integers(0, 3), max_size=60))
def test_chains_are_short_disjoint_paths_that_cover_the_forest(steps_back):
    parents = {node: node - back if 0 < back <= node else None for node, back in enumerate(steps_back)}
    chains = [chain.utterances for chain in cut_chains((node, parent, None) for node, parent in parents.items())]
    assert sorted(node for chain in chains for node in chain) == list(parents)
    assert all(len(chain) <= 10 and [parents[node] for node in chain[1:]] == chain[:-1] for chain in chains)


def test_each_utterance_is_labelled_once_by_each_rater(db):
    project = make_project(branching=[3, 3])
    grow(project)
    label_all(project, annotators=make_workers(project, "annotator", 5))
    assert list(Counter(project.judgments.values_list("utterance", flat=True)).values()) == [3] * 13
    assert open_judging(project) == Opened(0, 0, 0)
    assert audit(project) == []


def test_only_complete_dialogues_are_offered_and_later_ones_follow(db):
    project = make_project(branching=[2, 1])
    with pytest.raises(Refused, match="no complete dialogue"):
        open_judging(project)
    for role in "BAB":
        write(*make_workers(project, role))
    assert open_judging(project) == Opened(dialogues=1, utterances=3, tasks=3)
    grow(project)
    assert open_judging(project) == Opened(dialogues=1, utterances=2, tasks=3)


def test_sample_covers_all_three_splits(db):
    project = make_project(topics=20, branching=[3])
    grow(project)
    assert open_judging(project, sample=3).dialogues == 3
    offered = project.utterances.filter(pk__in=list(utterances_in(project.slots.filter(queue="label"))))
    assert set(offered.values_list("split", flat=True)) == {"train", "validation", "test"}


def test_writer_judges_only_if_allowed_and_never_their_own_text(db):
    project = make_project(topics=2, branching=[1])
    (both,), (only_writes,) = make_workers(project, "B", judges=True), make_workers(project, "B")
    write(both, "Mine")
    write(only_writes, "Theirs")
    label_all(project, annotators=[only_writes, both])
    assert set(project.judgments.filter(utterance__turn=1).values_list("worker", "utterance__text")) == {
        (both.pk, "Theirs")
    }


def test_revised_label_replaces_the_first_and_is_paid_once(db):
    project = make_project(branching=[1])
    grow(project)
    open_judging(project)
    (annotator,) = make_workers(project, "annotator")
    task = next_task(annotator, "label").task
    for act in ["O", "CM.Q"]:
        answer_task(annotator, task["id"], {"labels": dict.fromkeys(task["targets"], act)})
    assert list(project.judgments.values_list("choice", flat=True)) == ["CM.Q", "CM.Q"]
    assert annotator.entries.get().amount == 2


def test_chain_skipped_behind_a_fast_annotator_still_reaches_them(db):
    project = make_project(topics=4, branching=[1], raters=1)
    grow(project)
    open_judging(project)
    slow, fast = make_workers(project, "annotator", 2)
    held = next_task(slow, "label").task
    label_all(project, annotators=[fast])
    assert next_task(fast, "label").reason == "all_held"
    skip_task(slow, held["id"])
    assert next_task(fast, "label").task["targets"] == held["targets"]


def test_gold_is_mixed_in_unmarked_paid_and_kept_out_of_the_labels(db):
    project = make_project(topics=4, branching=[1], gold_every=2)
    grow(project)
    gold = project.utterances.filter(topic__name="Topic 1")
    add_gold(project, {utterance.pk: "O" for utterance in gold})
    annotators = label_all(project)
    assert not project.judgments.counted().filter(utterance__in=gold).exists()
    assert (project.judgments.counted().count(), project.judgments.counted("gold").count()) == (18, 6)
    assert [sum(annotator.entries.values_list("amount", flat=True)) for annotator in annotators] == [8, 8, 8]
    assert audit(project) == []


def test_utterance_still_being_labelled_cannot_become_gold(db):
    project = make_project(branching=[1])
    grow(project)
    open_judging(project)
    with pytest.raises(Refused, match="still being labelled"):
        add_gold(project, {project.utterances.first().pk: "O"})
