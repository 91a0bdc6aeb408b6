import pytest
from django.core.management import CommandError, call_command
from django.db.models import F

from crowd.audit.rules import CHECKS, audit
from crowd.models import Budget, Project
from crowd.pay.payouts import create_payout
from tests.factories import grow, label_all, make_project

DAMAGE = {
    "more live replies": lambda p: Project.objects.update(branching=[1, 1]),
    "more opinions": lambda p: p.judgments.update(task=p.judgments.first().task_id),
    "replied twice": lambda p: p.utterances.filter(turn=1).update(author=p.workers.filter(role="B").first()),
    "to themselves": lambda p: p.utterances.written().update(author=p.workers.first()),
    "wrong role": lambda p: p.workers.filter(role="A").update(role="B"),
    "their own text": lambda p: p.utterances.update(author=p.judgments.first().worker),
    "not stored": lambda p: p.judgments.all().delete(),
    "late answer": lambda p: p.tasks.update(state="late"),
    "its price": lambda p: p.tasks.update(price=F("price") + 1),
    "totals differ": lambda p: p.workers.update(earned=0),
    "payout differs": lambda p: create_payout(p).lines.update(amount=1),
    "fit its parent": lambda p: p.utterances.filter(turn=1).update(hidden=True, removed=True),
    "context of another": lambda p: p.utterances.filter(turn=0).update(split="test"),
    "still offered": lambda p: (p.slots.update(state="open"), p.utterances.update(hidden=True)),
    "slot is filled": lambda p: p.slots.update(state="open"),
    "is missing": lambda p: p.utterances.update(topic=10**9),
    "budget of utterances": lambda p: Budget.objects.update(utterances=0),
    "spending cap": lambda p: Budget.objects.update(money=0),
}


@pytest.fixture
def project(db):
    project = make_project("chat", max_utterances=100, max_spend=1000)
    grow(project)
    label_all(project)
    return project


@pytest.mark.parametrize("problem", CHECKS)
def test_each_check_finds_its_kind_of_damage(project, problem):
    (damage,) = [damage for words, damage in DAMAGE.items() if words in problem]
    damage(project)
    project.refresh_from_db()
    assert problem in [breach.problem for breach in audit(project)]


def test_command_passes_sound_data_and_lists_what_breaks_a_rule(project, capsys):
    call_command("audit", "chat")
    assert capsys.readouterr().out == f"All {len(CHECKS)} checks pass.\n"
    project.workers.filter(pk=project.workers.first().pk).update(earned=0)
    with pytest.raises(CommandError, match=project.workers.first().pseudonym):
        call_command("audit", "chat")
