"""Many workers at once, each on a connection of their own."""

from collections import Counter
from functools import partial

import pytest

from crowd.accounts.links import find_link, invite
from crowd.audit.rules import audit
from crowd.graph.removal import remove_utterances
from crowd.labelling.offers import open_judging
from crowd.projects.setup import change_project
from crowd.quality.flags import report_utterance
from crowd.recruiting.entrances import admit, open_entrances
from crowd.recruiting.workers import change_worker
from crowd.work import sql
from crowd.work.locks import lock_reshaping
from crowd.work.tasks import answer_task, next_task
from dialoguegraph.errors import Refused
from tests.factories import grow, make_project, make_workers, write
from tests.threads import at_once, overlap

pytestmark = pytest.mark.django_db(transaction=True)


def write_all(writer):
    while write(writer):
        pass


def write_until_finished(writers):
    for _ in range(100):
        at_once([partial(write_all, writer) for writer in writers])
        if next_task(writers[0], "write").reason in ("finished", "closed"):
            return
    pytest.fail("The work never ended.")


def test_twenty_writers_with_room_for_three_write_exactly_three():
    project = make_project(branching=[3])
    at_once([partial(write, writer) for writer in make_workers(project, "B", 20)])
    assert project.utterances.written().count() == 3


def test_twenty_annotators_with_room_for_three_label_exactly_three_times():
    project = make_project(branching=[1, 1])
    grow(project)
    open_judging(project)

    def label(annotator):
        if task := next_task(annotator, "label").task:
            answer_task(annotator, task["id"], {"labels": dict.fromkeys(task["targets"], "O")})

    at_once([partial(label, annotator) for annotator in make_workers(project, "annotator", 20)])
    assert list(Counter(project.judgments.values_list("utterance", flat=True)).values()) == [3, 3, 3]


def test_many_tabs_get_one_task_and_its_answer_counts_once():
    project = make_project(topics=3)
    (writer,) = make_workers(project, "B")
    (task_id,) = {offer.task["id"] for offer in at_once([partial(next_task, writer, "write")] * 10)}
    receipts = at_once([partial(answer_task, writer, task_id, {"text": "Once"})] * 10)
    assert {receipt.outcome for receipt, _ in receipts} == {"accepted"}
    assert (project.utterances.written().count(), project.entries.count()) == (1, 1)
    assert not project.slots.filter(leased_until__isnull=False).exists()


def test_sixty_writers_fill_trees_exactly():
    project = make_project(topics=3, branching=[3, 3, 3, 2])
    write_until_finished(make_workers(project, "A", 30) + make_workers(project, "B", 30))
    turns = Counter(project.utterances.values_list("turn", flat=True))
    assert (turns, audit(project)) == ({0: 3, 1: 9, 2: 27, 3: 81, 4: 162}, [])


@pytest.mark.parametrize("cap", [{"max_utterances": 100}, {"max_spend": 402}])
def test_concurrent_answers_use_a_cap_up_and_never_exceed_it(cap):
    project = make_project(topics=5, branching=[3] * 5, **cap)
    write_until_finished(make_workers(project, "A", 10) + make_workers(project, "B", 10))
    assert (project.utterances.written().count(), audit(project)) == (100, [])


def test_removals_during_writing_leave_nothing_live_below_them():
    project = make_project(topics=2, branching=[3] * 4, max_utterances=150)

    def moderate():
        for _ in range(5):
            remove_utterances(project, project.utterances.live().filter(turn=1).values_list("pk", flat=True)[:1])

    at_once([moderate, *(partial(write_all, writer) for writer in make_workers(project, "any", 10))])
    assert audit(project) == []


def test_worker_can_be_blocked_while_their_answer_is_being_stored():
    project = make_project()
    (writer,) = make_workers(project, "B")
    task = next_task(writer, "write").task["id"]
    overlap(
        partial(sql.lease, project=project.pk, worker=writer.pk, task=task),
        partial(change_worker, writer, blocked=True),
        partial(answer_task, writer, task, {"text": "Just in time"}),
    )
    assert list(project.workers.values_list("blocked", "earned")) == [(True, 4)]


def test_joining_and_reporting_do_not_wait_for_an_import():
    project = make_project()
    (entrance,) = open_entrances(project, "open")
    (writer,) = make_workers(project, "B")
    task = next_task(writer, "write").task
    join = partial(admit, entrance, "token")
    report = partial(report_utterance, writer, task["id"], task["context"][0]["id"], "")
    assert [overlap(partial(lock_reshaping, project), call) for call in (join, report)] == [False, False]


def test_answer_that_waited_for_a_change_of_scheme_is_checked_against_the_new_one():
    project = make_project(branching=[1])
    grow(project)
    open_judging(project)
    annotator = find_link(invite(project, "annotator")[0].token).worker
    task = next_task(annotator, "label").task
    with pytest.raises(Refused, match="must be one of Yes"):
        overlap(
            partial(change_project, project, own_acts=[{"name": "Yes"}]),
            partial(answer_task, annotator, task["id"], {"labels": dict.fromkeys(task["targets"], "O")}),
        )
