"""Whatever workers and admins do, in whatever order, the audit passes and the work can be finished."""

import random
from contextlib import suppress

import pytest

from crowd.audit.rules import audit
from crowd.graph.removal import remove_utterances, restore_utterance
from crowd.labelling.gold import add_gold
from crowd.labelling.offers import open_judging
from crowd.models import Utterance
from crowd.pay.ledger import grant_bonus
from crowd.pay.payouts import create_payout
from crowd.projects.setup import change_project
from crowd.quality.flags import dismiss_flags, report_utterance
from crowd.quality.moderation import remove_work, restore_work
from crowd.recruiting.workers import change_worker
from crowd.work.tasks import answer_task, next_task, skip_task
from dialoguegraph.errors import Refused
from tests.factories import grow, let_time_pass, make_project, make_workers


def random_answer(rng, task):
    if task["kind"] == "write":
        return {"text": f"Reply {rng.randrange(1000)}", "pasted": rng.random() < 0.1}
    if task["kind"] == "label":
        return {"labels": {target: rng.choice(task["choices"]) for target in task["targets"]}}
    fails = rng.random() < 0.4
    return {"interest": 1} | ({"first_bad": rng.choice(task["targets"]), "fault": "nonsense"} if fails else {})


def random_step(rng, project, workers, given):
    def some(utterances):
        return rng.choice(list(utterances.order_by("pk")) or [project.utterances.first()])

    worker, task = rng.choice(given[-6:]) if given else (None, None)
    match rng.choices(["take", "answer", "skip", "wait", "admin"], [30, 35, 4, 3, 18])[0]:
        case "answer" if task:
            answer_task(worker, task["id"], random_answer(rng, task))
        case "skip" if task:
            skip_task(worker, task["id"])
        case "wait":
            let_time_pass(project)
        case "admin" if task:
            rng.choice(
                [
                    lambda: remove_utterances(project, [some(project.utterances.written()).pk]),
                    lambda: restore_utterance(some(project.utterances.filter(removed=True))),
                    lambda: report_utterance(worker, task["id"], task["context"][-1]["id"], ""),
                    lambda: dismiss_flags(project, project.flags.values_list("utterance", flat=True)),
                    lambda: rng.choice([remove_work, restore_work])(worker),
                    lambda: [change_worker(worker, blocked=blocked) for blocked in (True, False)],
                    lambda: grant_bonus(worker, 3),
                    lambda: create_payout(project),
                    lambda: open_judging(project, rng.choice(["label", "review"])),
                    lambda: add_gold(project, {some(project.utterances).pk: "O"}),
                    lambda: change_project(project, hold_flagged=rng.random() < 0.5, pay_write=rng.randint(0, 5)),
                    lambda: change_project(project, max_utterances=rng.choice([None, 12, 25])),
                    lambda: change_project(project, max_spend=rng.choice([None, 60, 200])),
                ]
            )()
        case _:
            worker = rng.choice(workers)
            if task := next_task(worker, rng.choice(["write", "write", "write", "label", "review"])).task:
                given.append((worker, task))


@pytest.mark.parametrize("seed", range(8))
def test_random_campaign_keeps_every_rule(db, seed):
    rng = random.Random(seed)
    random.seed(seed)
    project = make_project(topics=2, branching=[2, 2, 2], max_utterances=20, raters=2, reviewers=1, gold_every=2)
    workers = [worker for role in ["A", "B", "any"] for worker in make_workers(project, role, 2, judges=True)]
    given = []
    for step in range(300):
        with suppress(Refused):
            random_step(rng, project, workers, given)
        if step % 20 == 0:
            assert audit(project) == []

    change_project(project, max_utterances=None, max_spend=None, hold_flagged=False)
    dismiss_flags(project, project.flags.values_list("utterance", flat=True))
    for opener in project.utterances.openers():
        restore_utterance(opener)
    let_time_pass(project)
    grow(project)
    assert (Utterance.objects.live().count(), audit(project)) == (2 * 15, [])
