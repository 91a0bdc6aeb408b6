import pytest

from crowd.audit.rules import audit
from crowd.graph.removal import remove_utterances, restore_utterance
from crowd.labelling.offers import open_judging
from crowd.quality.flags import dismiss_flags, report_utterance
from crowd.work.tasks import answer_task, next_task
from dialoguegraph.errors import Refused
from tests.factories import grow, make_project, make_workers, write

pytestmark = pytest.mark.django_db


def test_flagged_reply_is_paid_and_continued_by_default():
    project = make_project()
    (writer,) = make_workers(project, "B")
    write(writer, "Pasted", pasted=True)
    assert (project.flags.get().reason, writer.entries.get().amount) == ("pasted", 4)
    assert write(*make_workers(project, "A"))


def test_replies_to_a_flagged_utterance_wait_until_it_is_judged():
    project = make_project(branching=[1, 1], hold_flagged=True, max_utterances=2)
    write(*make_workers(project, "B"), "Pasted", pasted=True)
    (waiting,) = make_workers(project, "A")
    assert next_task(waiting, "write").reason == "nothing_for_you"
    dismiss_flags(project, [project.flags.get().utterance_id])
    assert write(waiting)
    assert audit(project) == []


def test_report_holds_back_the_whole_subtree_and_removal_upholds_it():
    project = make_project(branching=[1, 1, 1, 1], hold_flagged=True)
    write(*make_workers(project, "B"), "Junk")
    write(*make_workers(project, "A"))
    (reporter,) = make_workers(project, "B")
    task = next_task(reporter, "write").task
    with pytest.raises(Refused, match="not part of the task"):
        report_utterance(reporter, task["id"], "elsewhere", "")
    for _ in range(2):
        report_utterance(reporter, task["id"], task["context"][1]["id"], "Rude")
    answer_task(reporter, task["id"], {"text": "Anyway"})
    assert next_task(*make_workers(project, "A"), "write").task is None

    remove_utterances(project, [project.flags.get().utterance_id])
    assert list(project.flags.values_list("utterance__text", "detail", "state")) == [("Junk", "Rude", "upheld")]
    assert len(write(reporter)["context"]) == 1


def review(project, turn):
    (reviewer,) = make_workers(project, "annotator")
    task = next_task(reviewer, "review").task
    verdict = {} if turn is None else {"first_bad": task["targets"][turn], "fault": "nonsense"}
    answer_task(reviewer, task["id"], {"interest": 1, **verdict})
    return reviewer, task, verdict


@pytest.mark.parametrize(
    ("turns", "live"), [([None, 2, None], 4), ([2, None, 2], 2), ([1, 3, None], 3), ([3, 1, 2], 2)]
)
def test_review_removes_from_the_first_utterance_that_most_reviewers_stop_at_or_before(turns, live):
    project = make_project(branching=[1, 1, 1])
    grow(project)
    open_judging(project, "review")
    for turn in turns:
        review(project, turn if turn is None else min(turn, project.utterances.live().count() - 1))
    assert (project.utterances.live().count(), audit(project)) == (live, [])
    assert project.entries.filter(task__kind="write").count() == 3


def test_admin_can_overrule_a_failed_review_for_good():
    project = make_project(branching=[1, 1], reviewers=1)
    grow(project)
    open_judging(project, "review")
    reviewer, task, verdict = review(project, 1)
    restore_utterance(project.utterances.get(removed=True))
    answer_task(reviewer, task["id"], {"interest": 1, **verdict})
    assert project.utterances.live().count() == 3
