from datetime import timedelta

import pytest
from django.utils import timezone

from crowd.audit.rules import audit
from crowd.graph.removal import remove_utterances, restore_utterance
from crowd.models import Task
from crowd.pay.ledger import grant_bonus
from crowd.projects.setup import change_project
from crowd.quality.flags import SKIP_LIMIT, dismiss_flags
from crowd.quality.moderation import remove_work
from crowd.recruiting.workers import change_worker
from crowd.work.tasks import Receipt, answer_task, next_task, skip_task
from dialoguegraph.errors import Refused
from tests.factories import grow, let_time_pass, make_project, make_workers, write

pytestmark = pytest.mark.django_db


def take(worker):
    return next_task(worker, "write").task


def reason(worker, kind="write"):
    return next_task(worker, kind).reason


def reply(worker, task, text="Hello there"):
    return answer_task(worker, task["id"], {"text": text})[0]


def texts(project):
    return list(project.utterances.written().order_by("pk").values_list("text", flat=True))


def pay(project):
    return list(project.entries.order_by("pk").values_list("worker", "amount"))


def test_asking_again_gives_the_same_single_task():
    (writer,) = make_workers(make_project(), "B")
    first = take(writer)
    assert [take(writer) for _ in range(50)] == [first] * 50
    assert Task.objects.count() == 1


def test_slot_of_a_vanished_worker_is_offered_again_after_the_lease():
    project = make_project(branching=[1])
    vanished, other = make_workers(project, "B", 2)
    task = take(vanished)
    assert reason(other) == "all_held"
    let_time_pass(project)
    assert take(other)["context"] == task["context"]


def test_worker_who_returns_after_the_lease_gets_the_same_task():
    project = make_project(branching=[1])
    (writer,) = make_workers(project, "B")
    task = take(writer)
    let_time_pass(project)
    again = take(writer)
    assert again["id"] == task["id"]
    assert again["expires_at"] > timezone.now()


def test_skipped_slot_goes_to_others_at_once_and_never_back():
    project = make_project(branching=[1])
    skipper, other = make_workers(project, "B", 2)
    task = take(skipper)
    skip_task(skipper, task["id"])
    assert reason(skipper) == "nothing_for_you"
    assert take(other)["context"] == task["context"]
    with pytest.raises(Refused, match="skipped"):
        reply(skipper, task)


def test_much_skipped_utterance_is_flagged_and_gives_back_its_budget_until_the_admin_keeps_it():
    project = make_project(branching=[1, 1, 1], max_utterances=3)
    write(*make_workers(project, "B"))
    *skippers, last = make_workers(project, "A", SKIP_LIMIT + 1)
    for skipper in skippers:
        skip_task(skipper, take(skipper)["id"])
    flag = project.flags.get(reason="skipped")
    project.budget.refresh_from_db()
    assert (reason(last), project.budget.utterances) == ("finished", 1)

    dismiss_flags(project, [flag.utterance_id])
    assert take(last)["context"][-1]["id"] == flag.utterance.key
    assert audit(project) == []


def test_slot_in_hand_when_its_utterance_was_flagged_leaves_the_queue_once_it_is_skipped_too():
    project = make_project(branching=[2])
    holder, *skippers, last = make_workers(project, "B", SKIP_LIMIT + 2)
    held = take(holder)
    for skipper in skippers:
        skip_task(skipper, take(skipper)["id"])
    skip_task(holder, held["id"])
    assert (reason(last), project.flags.count()) == ("finished", 1)


def test_worker_who_was_blocked_by_mistake_can_still_send_their_reply():
    (writer,) = make_workers(make_project(), "B")
    task = take(writer)
    for blocked in (True, False):
        change_worker(writer, blocked=blocked)
    assert reply(writer, task) == Receipt("accepted", True)


def test_answer_sent_again_is_stored_and_paid_once():
    project = make_project()
    (writer,) = make_workers(project, "B")
    task = take(writer)
    assert [reply(writer, task), reply(writer, task)] == [Receipt("accepted", True), Receipt("accepted", True, True)]
    assert (texts(project), pay(project)) == (["Hello there"], [(writer.pk, 4)])


def test_answer_after_the_lease_is_accepted_while_the_slot_is_free():
    project = make_project(max_utterances=2, max_spend=100)
    (writer,) = make_workers(project, "B")
    task = take(writer)
    let_time_pass(project, 10 * project.lease_seconds)
    assert reply(writer, task) == Receipt("accepted", True)
    assert audit(project) == []


def test_late_reply_is_kept_and_paid():
    project = make_project(branching=[1])
    slow, quick = make_workers(project, "B", 2)
    task = take(slow)
    let_time_pass(project)
    write(quick, "In time")
    assert [reply(slow, task, "Too late"), reply(slow, task)] == [Receipt("late", True), Receipt("late", True, True)]
    assert (texts(project), pay(project)) == (["In time"], [(quick.pk, 4), (slow.pk, 4)])
    assert Task.objects.get(pk=task["id"]).late_answer["text"] == "Too late"
    assert audit(project) == []


def test_late_reply_is_unpaid_after_the_grace_period():
    project = make_project(branching=[1])
    slow, quick = make_workers(project, "B", 2)
    task = take(slow)
    let_time_pass(project, 2 * project.lease_seconds + 5)
    write(quick)
    assert reply(slow, task) == Receipt("late", False)


def test_late_reply_in_a_project_without_pay_gets_the_same_receipt_again():
    project = make_project(branching=[1], pay_write=0)
    slow, quick = make_workers(project, "B", 2)
    task = take(slow)
    let_time_pass(project)
    write(quick)
    assert [reply(slow, task), reply(slow, task)] == [Receipt("late", False), Receipt("late", False, True)]


def test_last_task_under_a_cap_is_paid_though_a_restored_reply_took_its_slot():
    project = make_project(branching=[1], max_tasks=1, max_spend=8)
    first, second = make_workers(project, "B", 2)
    write(first)
    removed = project.utterances.written().get()
    remove_utterances(project, [removed.pk])
    task = take(second)
    restore_utterance(removed)
    assert (reply(second, task), audit(project)) == (Receipt("late", True), [])


def test_letting_leases_lapse_does_not_multiply_pay():
    project = make_project(topics=4, branching=[1], lease_seconds=5)
    hoarder, other = make_workers(project, "B", 2)
    hoard = []
    for _ in range(4):
        hoard.append(take(hoarder))
        let_time_pass(project)
        write(other)
    assert [reply(hoarder, task).paid for task in hoard] == [True, False, False, False]


def test_held_task_is_finished_and_paid_after_the_project_closes():
    project = make_project()
    (writer,) = make_workers(project, "B")
    task = take(writer)
    change_project(project, state="paused")
    assert take(writer) == task
    assert reply(writer, task) == Receipt("accepted", True)
    assert reason(writer) == "closed"


@pytest.mark.parametrize(("opens", "closes", "is_open"), [(-1, 1, True), (1, 2, False), (2, 1, True), (1, -1, False)])
def test_opening_hours_follow_the_time_zone_and_may_span_midnight(opens, closes, is_open):
    in_tokyo = timezone.now() + timedelta(hours=9)
    opens_at, closes_at = ((in_tokyo + timedelta(hours=hours)).time() for hours in (opens, closes))
    project = make_project(time_zone="Asia/Tokyo", opens_at=opens_at, closes_at=closes_at)
    assert reason(*make_workers(project, "B")) == (None if is_open else "closed")


def test_worker_at_their_cap_is_served_once_it_is_raised():
    project = make_project(topics=3, max_tasks=1)
    (writer,) = make_workers(project, "B")
    write(writer)
    assert reason(writer) == "limit_reached"
    writer.max_tasks = 2
    assert write(writer)
    assert reason(writer) == "limit_reached"


def test_rejected_work_counts_towards_the_cap():
    (writer,) = make_workers(make_project(topics=3, max_tasks=1), "B")
    write(writer)
    remove_work(writer)
    assert reason(writer) == "limit_reached"


def test_spending_cap_counts_tasks_in_hand_and_is_never_exceeded():
    project = make_project(topics=5, max_spend=9)
    first, second, third = make_workers(project, "B", 3)
    held = take(first)
    write(second)
    assert reason(third) == "closed"
    skip_task(first, held["id"])
    assert write(third)
    assert (reason(third), sum(amount for _, amount in pay(project))) == ("closed", 8)
    assert audit(project) == []


def test_task_is_paid_at_the_rate_that_it_was_given_out_at():
    project = make_project()
    (writer,) = make_workers(project, "B")
    task = take(writer)
    change_project(project, pay_write=1)
    reply(writer, task)
    assert pay(project) == [(writer.pk, 4)]


def test_each_cause_of_having_no_task_is_named():
    project = make_project(branching=[1, 1])
    (a,), (b,), (annotator,) = (make_workers(project, role) for role in ["A", "B", "annotator"])
    assert [reason(a), reason(annotator), reason(annotator, "label")] == [
        "waiting_for_other_role",
        "nothing_for_you",
        "finished",
    ]
    write(b)
    assert reason(b) == "nothing_for_you"
    grow(project, [a, b])
    assert [reason(a), reason(b)] == ["finished", "finished"]


def test_money_set_aside_for_an_expired_lease_pays_for_other_work():
    project = make_project(topics=2, branching=[1, 1], max_spend=8)
    (opening,), (vanishing,) = make_workers(project, "B"), make_workers(project, "A")
    write(opening)
    dropped = take(vanishing)
    assert reason(opening) == "closed"
    let_time_pass(project)
    assert write(opening)
    assert (reply(vanishing, dropped), audit(project)) == (Receipt("late", False), [])


def test_expired_lease_stands_in_the_way_of_neither_a_bonus_nor_a_lower_cap():
    project = make_project(topics=2, max_spend=8)
    first, second = make_workers(project, "B", 2)
    take(first)
    let_time_pass(project)
    change_project(project, max_spend=3)
    change_project(project, max_spend=4)
    take(second)
    let_time_pass(project)
    grant_bonus(first, 4)
    assert (reason(first), audit(project)) == ("closed", [])
