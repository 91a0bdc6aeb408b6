import pytest

from crowd.agreement import reports
from crowd.agreement.consensus import consensus_acts
from crowd.agreement.raters import rater_figures
from crowd.agreement.reports import act_statistics, current_report, measure_project
from crowd.agreement.rulings import rule, withdraw_ruling
from crowd.graph.removal import remove_utterances, restore_utterance
from crowd.labelling.offers import open_judging
from crowd.work.tasks import answer_task, next_task
from tests.factories import grow, label_all, make_project, make_workers


def acts(project):
    return dict(zip(*consensus_acts(project).to_pydict().values(), strict=True))


def test_agreement_is_per_utterance_not_per_dialogue(db):
    project = make_project(branching=[1] * 7, raters=2)
    grow(project, make_workers(project, "any", 2))
    disputed = list(project.utterances.filter(depth__in=[2, 5]).order_by("pk").values_list("key", flat=True))
    label_all(project, lambda annotator, utterance: "O" if annotator and utterance["id"] in disputed else "CM.S")
    report = measure_project(project)
    assert (report["items"], report["observed_agreement"], report["most_disputed"]) == (8, 0.75, disputed)
    assert [(row["topic"], row["items"]) for row in report["per_topic"]] == [("Topic 1", 8)]
    assert {row["worker"] for row in report["per_rater"]} == {w.pseudonym for w in project.workers.filter(judges=True)}


def test_another_projects_labels_do_not_count(project, opener):
    other = make_project()
    assert (measure_project(other)["labels"], acts(other), act_statistics(other)["utterances"]) == (0, {}, 0)


def test_a_ruling_overrides_the_consensus_and_leaves_the_report(project, opener):
    report = measure_project(project)
    assert acts(project)[opener.pk] == "CM.Q"
    rule(project, opener.key, "O")
    assert (acts(project)[opener.pk], len(acts(project))) == ("O", 7)
    assert measure_project(project) == report
    assert {row["act"] for row in act_statistics(project)["frequencies"]} == {"O", "CM.A", "CM.S"}
    withdraw_ruling(project, opener.key)
    assert {row["act"] for row in act_statistics(project)["frequencies"]} == {"CM.Q", "CM.A", "CM.S"}


def test_a_removed_utterance_has_no_act_even_with_a_ruling(project, opener):
    leaf = project.utterances.filter(depth=2).first()
    rule(project, leaf.key, "O")
    remove_utterances(project, [leaf.pk])
    assert leaf.pk not in acts(project)


def test_a_kept_report_is_reused_until_anything_behind_it_changes(project, opener, monkeypatch):
    calls = []
    monkeypatch.setattr(reports, "measure_project", lambda *asked: calls.append(asked) or measure_project(*asked))
    assert current_report(project) == current_report(project)
    assert len(calls) == 1

    reply = project.utterances.filter(depth=1).first()
    changes = [
        lambda: project.judgments.filter(choice="CS.Q").update(choice="CS.S"),
        lambda: remove_utterances(project, [reply.pk]),
        lambda: restore_utterance(project.utterances.get(pk=reply.pk)),
        lambda: project.judgments.filter(choice="CS.S").update(removed=True),
        lambda: project.topics.update(name="Renamed"),
    ]
    for change in changes:
        before = current_report(project)
        change()
        assert before != current_report(project) == measure_project(project)


def test_gold_answers_measure_the_rater_and_stay_out_of_the_figures(db):
    project = make_project(gold_every=2)
    grow(project)
    leaf = project.utterances.filter(depth=2).last()
    rule(project, leaf.key, "O", gold=True)
    annotators = label_all(project, lambda annotator, utterance: "O" if annotator else "CM.S")
    assert measure_project(project)["items"] == 6
    figures = [rater_figures(project)[annotator.pk] for annotator in annotators]
    assert [(row.labels, row.agreement, row.gold_items, row.gold_accuracy) for row in figures] == [
        (6, 0, 1, 0),
        (6, 0.5, 1, 1),
        (6, 0.5, 1, 1),
    ]


def test_a_fault_that_reviewers_agree_on_counts_though_it_removes_its_utterance(db):
    project = make_project(branching=[1, 1], reviewers=2)
    grow(project)
    open_judging(project, "review")
    for interest, reviewer in enumerate(make_workers(project, "annotator", 2)):
        task = next_task(reviewer, "review").task
        answer_task(reviewer, task["id"], {"first_bad": task["targets"][-1], "fault": "nonsense", "interest": interest})
    assert project.utterances.filter(hidden=True).count() == 1
    assert measure_project(project, "quality")["fleiss_kappa"] == pytest.approx(1)
    assert measure_project(project, "interest")["observed_agreement"] == 0
