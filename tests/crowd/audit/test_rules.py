import pytest
from django.core.management import CommandError, call_command
from django.db.models import F

from crowd.audit.rules import CHECKS, audit
from crowd.models import Budget, Conversation, Project, Rating, Study
from crowd.pay.payouts import create_payout
from tests.factories import grow, label_all, make_project, make_workers
from tests.studies import ScriptedModels, chat, open_study, rate_all

DAMAGE = {
    "more live replies": lambda p: Project.objects.update(branching=[1, 1]),
    "more opinions": lambda p: p.judgments.update(task=p.judgments.first().task_id),
    "replied twice": lambda p: p.utterances.filter(turn=1).update(author=p.workers.filter(role="B").first()),
    "to themselves": lambda p: p.utterances.written().update(author=p.workers.first()),
    "wrong role": lambda p: p.workers.filter(role="A").update(role="B"),
    "judged their own": lambda p: p.utterances.update(author=p.judgments.first().worker),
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
STUDY_DAMAGE = {
    "more ratings": lambda: Study.objects.update(raters=0),
    "rated their own": lambda: Rating.objects.update(turn=1),
    "every model alike": lambda: Rating.objects.first().delete(),
    "finished chat": lambda: Conversation.objects.update(ending=""),
}


@pytest.fixture
def project(db):
    project = make_project("chat", max_utterances=100, max_spend=1000)
    grow(project)
    label_all(project)
    return project


@pytest.mark.parametrize("problem", CHECKS)
def test_each_check_finds_its_kind_of_damage(project, problem, monkeypatch):
    (words,) = [words for words in DAMAGE | STUDY_DAMAGE if words in problem]
    if words in STUDY_DAMAGE:
        ScriptedModels(monkeypatch)
        open_study(project, "human-chat", items=1, turns=1, raters=1)
        chat(rater := make_workers(project, "rater")[0])
        rate_all(rater)
        assert audit(project) == []
        STUDY_DAMAGE[words]()
    else:
        DAMAGE[words](project)
    project.refresh_from_db()
    assert problem in [breach.problem for breach in audit(project)]


def test_command_passes_sound_data_and_lists_what_breaks_a_rule(project, capsys):
    call_command("audit", "chat")
    assert capsys.readouterr().out == f"All {len(CHECKS)} checks pass.\n"
    project.workers.filter(pk=project.workers.first().pk).update(earned=0)
    with pytest.raises(CommandError, match=project.workers.first().pseudonym):
        call_command("audit", "chat")
