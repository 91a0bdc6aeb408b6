import pytest
from django.db.models import F

from crowd.audit.rules import audit
from crowd.graph.removal import remove_utterances, restore_utterance
from crowd.labelling.offers import open_judging
from crowd.work.models import Budget
from crowd.work.tasks import Receipt, answer_task, next_task
from dialoguegraph.errors import Refused
from tests.factories import grow, label_all, make_project, make_workers, write

pytestmark = pytest.mark.django_db


def live(project):
    return set(project.utterances.live().values_list("key", flat=True))


def test_removal_hides_the_subtree_keeps_all_pay_and_can_be_undone():
    project = make_project(branching=[2, 2])
    grow(project)
    before, reply = live(project), project.utterances.filter(turn=1).first()
    assert remove_utterances(project, [reply.pk]) == 3
    assert (len(live(project)), project.entries.count()) == (4, 6)
    assert restore_utterance(reply) == 3
    assert (live(project), audit(project)) == (before, [])
    assert next_task(*make_workers(project, "B"), "write").reason == "finished"


def test_utterance_that_lost_all_its_replies_is_offered_again_with_their_budget():
    project = make_project(branching=[1, 2, 1], max_utterances=5)
    grow(project)
    remove_utterances(project, project.utterances.filter(turn=2).values_list("pk", flat=True))
    grow(project)
    assert (len(live(project)), audit(project)) == (6, [])


def test_removal_and_its_undoing_go_over_neither_other_branches_nor_the_whole_budget():
    project = make_project(branching=[2, 1], max_utterances=100)
    for writer in make_workers(project, "B", 2):
        write(writer)
    reply, sibling = project.utterances.filter(turn=1)
    # Two errors that any pass over them would mend.
    sibling.slots.update(state="held_back")
    Budget.objects.update(utterances=F("utterances") + 50)
    remove_utterances(project, [reply.pk])
    assert (Budget.objects.get().utterances, sibling.slots.get().state) == (52, "held_back")
    restore_utterance(reply)
    assert (Budget.objects.get().utterances, sibling.slots.get().state) == (54, "held_back")


def test_reply_below_a_removed_ancestor_is_stored_and_paid_but_not_extended():
    project = make_project(branching=[1, 1, 1], max_utterances=3)
    write(*make_workers(project, "B"))
    (writer,) = make_workers(project, "A")
    task, ancestor = next_task(writer, "write").task, project.utterances.get(turn=1)
    remove_utterances(project, [ancestor.pk])
    assert answer_task(writer, task["id"], {"text": "Unaware"})[0] == Receipt("accepted", True)
    assert (project.utterances.get(text="Unaware").hidden, writer.entries.get().amount) == (True, 4)
    assert not project.slots.filter(state="open", item__turn__gt=0).exists()

    restore_utterance(ancestor)
    assert write(*make_workers(project, "B"))["context"][-1]["text"] == "Unaware"
    assert audit(project) == []


def test_restoring_is_refused_once_another_reply_has_the_slot():
    project = make_project(branching=[1])
    grow(project)
    reply = project.utterances.get(turn=1)
    remove_utterances(project, [reply.pk])
    grow(project)
    with pytest.raises(Refused, match="taken this one's place"):
        restore_utterance(reply)


def test_restoring_leaves_a_separately_removed_reply_removed():
    project = make_project(branching=[1, 1, 1])
    grow(project)
    _, first, second, _ = project.utterances.order_by("turn")
    remove_utterances(project, [first.pk, second.pk])
    assert (restore_utterance(first), audit(project)) == (1, [])


def test_removed_utterances_are_neither_labelled_nor_paid_for():
    project = make_project(branching=[1, 1, 1])
    grow(project)
    open_judging(project)
    remove_utterances(project, [project.utterances.get(turn=2).pk])
    (annotator,) = make_workers(project, "annotator")
    task = next_task(annotator, "label").task
    answer_task(annotator, task["id"], {"labels": dict.fromkeys(task["targets"], "O")})
    assert (set(task["targets"]), annotator.entries.get().amount) == (live(project), 2)


def test_other_projects_utterances_cannot_be_removed():
    mine, theirs = make_project(), make_project()
    assert (remove_utterances(mine, [theirs.utterances.get().pk]), len(live(theirs))) == (0, 1)


def test_utterances_that_were_removed_during_labelling_are_offered_again_once_restored():
    project = make_project(branching=[1, 1, 1])
    grow(project)
    open_judging(project)
    reply = project.utterances.get(turn=2)
    remove_utterances(project, [reply.pk])
    grow(project)
    annotators = label_all(project)
    remove_utterances(project, [project.utterances.live().get(turn=2).pk])
    restore_utterance(reply)
    label_all(project, annotators=annotators)
    assert (project.judgments.counted().count(), audit(project)) == (4 * 3, [])
