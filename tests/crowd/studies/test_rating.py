import json
from collections import Counter
from functools import partial

import pytest

from crowd.audit.rules import audit
from crowd.graph.removal import remove_utterances, restore_utterances
from crowd.models import Conversation, Rating
from crowd.projects.setup import change_project
from crowd.quality.moderation import remove_work, restore_work
from crowd.studies import results
from crowd.studies.progress import progress_of
from crowd.studies.results import results_of
from crowd.studies.setup import let_annotators_rate, set_open
from crowd.work.schema import HeldTask
from crowd.work.tasks import answer_task, next_task, skip_task
from dialoguegraph.errors import Refused
from tests.factories import let_time_pass, make_workers
from tests.studies import CURIOUS, PARROT, TWIN, make_tested_project, open_study, rate_all, scores_for
from tests.threads import at_once

pytestmark = pytest.mark.usefixtures("models")


def means(study):
    return {row["model"]: (row["mean"], row["ratings"]) for row in results_of(study)["questions"][0]["models"]}


def test_three_raters_score_every_reply_in_a_balanced_order_and_are_paid():
    project = make_tested_project(6, pay_rating=3)
    study = open_study(project, "replies", human=True)
    raters = make_workers(project, "rater", 4)
    assert [len(rate_all(rater)) for rater in raters] == [6, 6, 6, 0]

    assert means(study) == {CURIOUS: (2, 18), PARROT: (0, 18), "human": (0, 18)}
    places = Counter(Rating.objects.values_list("worker", "conversation__model", "position"))
    assert (len(places), set(places.values())) == (27, {2})
    assert list(project.workers.order_by("pk").values_list("earned", flat=True)) == [54, 54, 54, 0]
    assert next_task(raters[3], "rate").reason == "finished"
    assert audit(project) == []


@pytest.mark.parametrize("protocol", ["replies", "self-chat"])
def test_a_task_names_no_model_and_keeps_back_the_true_reply(protocol, models):
    project = make_tested_project()
    open_study(project, protocol, title="Secret plan")
    shown = json.dumps(rate_all(*make_workers(project, "rater")), default=str)
    assert [word for word in ["curious", "parrot", "outside", "Secret", "True reply"] if word in shown] == []
    assert len(set(Conversation.objects.values_list("alias", flat=True))) == 8
    assert "True reply" not in str(models.prompts)


def test_the_seed_decides_the_items_and_every_model_gets_the_same_prompts(models):
    project = make_tested_project(12)
    studies = [open_study(project, "replies", items=4, seed=seed) for seed in (1, 1, 2)]
    drawn = [list(study.trials.order_by("number").values_list("item", flat=True)) for study in studies]
    assert drawn[0] == drawn[1] != drawn[2]
    curious, parrot = ([prompt for name, prompt in models.prompts if name == model] for model in (CURIOUS, PARROT))
    assert curious == parrot
    assert curious[:4] == curious[4:8]


def test_equal_replies_are_shown_and_paid_once_and_count_for_both_models():
    project = make_tested_project(2, pay_rating=1)
    study = open_study(project, "replies", [CURIOUS, TWIN, PARROT], raters=1)
    assert [len(task["dialogues"]) for task in rate_all(*make_workers(project, "rater"))] == [2, 2]
    assert means(study) == {CURIOUS: (2, 2), TWIN: (2, 2), PARROT: (0, 2)}
    assert project.workers.get().earned == 4
    assert audit(project) == []


def test_a_model_that_talks_to_itself_is_rated_by_line_and_by_dialogue():
    project = make_tested_project(1, pay_rating=1)
    study = open_study(project, "self-chat", turns=4, raters=1)
    rate_all(*make_workers(project, "rater"))
    results = results_of(study)
    assert {each["question"]: each["models"][0]["ratings"] for each in results["questions"]} == {
        "coherence": 4,
        "informativeness": 4,
        "engagingness": 1,
        "humanness": 1,
    }
    assert [(row["mean"], row["endings"]["repeated"]) for row in results["lengths"]["models"]] == [(5, 0), (4, 1)]
    assert project.workers.get().earned == 8


def test_only_those_let_in_rate_and_never_their_own_reply():
    project = make_tested_project(2)
    (annotator,) = make_workers(project, "annotator")
    project.utterances.filter(key="r0").update(author=annotator)
    open_study(project, "replies", human=True)
    assert next_task(annotator, "rate").reason == "nothing_for_you"
    let_annotators_rate(project)
    annotator.refresh_from_db()
    assert [task["context"][0]["text"] for task in rate_all(annotator)] == ["Opener 1"]


def test_a_second_study_puts_the_same_items_to_the_same_rater_unless_it_is_paused():
    project = make_tested_project(2)
    _first, second = open_study(project, "replies"), open_study(project, "replies")
    (rater,) = make_workers(project, "rater")
    set_open(second, False)
    assert len(rate_all(rater)) == 2
    set_open(second, True)
    assert len(rate_all(rater)) == 2


@pytest.mark.parametrize("score", [3, -1, True, 1.0, "1", None, [1]])
def test_a_score_off_the_scale_is_refused_and_the_task_stays(score):
    project = make_tested_project(1)
    open_study(project, "replies")
    (rater,) = make_workers(project, "rater")
    task = next_task(rater, "rate").task
    whole = scores_for(task)["ratings"]
    partial_answers = [score, {}, dict(list(whole.items())[1:]), {**whole, "x": {}}, dict.fromkeys(whole, score)]
    for body in [scores_for(task, lambda text: score), *({"ratings": ratings} for ratings in partial_answers)]:
        with pytest.raises(Refused) as refusal:
            answer_task(rater, task["id"], body)
        assert refusal.value.field == "ratings"
    assert next_task(rater, "rate").task == task


def test_an_answer_from_an_earlier_lease_in_another_order_still_scores_the_right_models():
    project = make_tested_project(1)
    study = open_study(project, "replies", raters=2)
    slow, quick = make_workers(project, "rater", 2)
    first = next_task(slow, "rate").task
    let_time_pass(project)
    next_task(quick, "rate")
    again = next_task(slow, "rate").task
    assert again["dialogues"] == first["dialogues"][::-1]
    answer_task(slow, first["id"], scores_for(first))
    assert means(study) == {CURIOUS: (2, 1), PARROT: (0, 1)}


def test_skipped_late_and_repeated_answers_add_no_rating():
    project = make_tested_project(1)
    study = open_study(project, "replies", raters=1)
    skipper, slow, quick = make_workers(project, "rater", 3)
    skip_task(skipper, next_task(skipper, "rate").task["id"])
    late = next_task(slow, "rate").task
    let_time_pass(project)
    (task,) = rate_all(quick)
    assert answer_task(slow, late["id"], scores_for(late))[0].outcome == "late"
    assert answer_task(quick, task["id"], scores_for(task, lambda text: 1))[0].repeated
    assert means(study) == {CURIOUS: (2, 1), PARROT: (0, 1)}
    assert audit(project) == []


def test_the_spending_cap_and_a_workers_cap_hold():
    project = make_tested_project(3, pay_rating=1, max_spend=40)
    open_study(project, "self-chat", turns=8, raters=1)
    (rater,) = make_workers(project, "rater")
    rate_all(rater)
    assert (project.workers.get().earned, next_task(rater, "rate").reason) == (32, "closed")
    change_project(project, max_spend=47)
    assert next_task(rater, "rate").reason == "closed"
    change_project(project, max_spend=None, max_tasks=2)
    assert next_task(rater, "rate").reason == "limit_reached"
    assert audit(project) == []


@pytest.mark.django_db(transaction=True)
def test_a_crowd_at_once_gives_exactly_the_ratings_asked_for():
    project = make_tested_project(1)
    study = open_study(project, "replies")
    at_once([partial(rate_all, rater) for rater in make_workers(project, "rater", 10)])
    assert means(study) == {CURIOUS: (2, 3), PARROT: (0, 3)}
    assert audit(project) == []


def test_a_removed_context_leaves_the_study_until_it_is_restored():
    project = make_tested_project(2, pay_rating=1)
    study = open_study(project, "replies", raters=2)
    first, second = make_workers(project, "rater", 2)
    rate_all(first)
    opener = [project.utterances.get(key="o0").pk]
    remove_utterances(project, opener)
    assert (len(rate_all(second)), means(study)[CURIOUS]) == (1, (2, 2))
    restore_utterances(project, opener)
    assert (len(rate_all(second)), means(study)[CURIOUS]) == (1, (2, 4))
    assert project.workers.get(pk=second.pk).earned == 4


def test_a_raters_removed_work_is_offered_again_and_restored_where_it_was_not_redone():
    project = make_tested_project(2)
    study = open_study(project, "replies", raters=1)
    careless, careful = make_workers(project, "rater", 2)
    rate_all(careless, score=lambda text: 0)
    assert remove_work(careless).judgments == 4
    task = next_task(careful, "rate").task
    answer_task(careful, task["id"], scores_for(task))
    assert means(study)[CURIOUS] == (2, 1)
    assert restore_work(careless)[1:] == (2, 2)
    assert (means(study)[CURIOUS], next_task(careful, "rate").reason) == ((1, 2), "finished")
    assert audit(project) == []


def test_audit_finds_lost_surplus_and_own_ratings():
    project = make_tested_project(1)
    study = open_study(project, "replies", human=True)
    raters = make_workers(project, "rater", 3)
    for rater in raters:
        rate_all(rater)
    raters[0].ratings.all().delete()
    raters[1].ratings.filter(conversation__model=PARROT).delete()
    project.utterances.update(author=raters[2])
    project.studies.filter(pk=study.pk).update(raters=1)
    assert [breach.problem for breach in audit(project)] == [
        "An accepted answer is not stored",
        "A model's line has more ratings than were asked for",
        "A rater rated their own text",
        "A rating task does not cover every model alike",
    ]


@pytest.mark.parametrize(("turns", "leases"), [(5, 1), (6, 2), (24, 5)])
def test_a_long_task_gets_more_time(turns, leases):
    project = make_tested_project(1)
    open_study(project, "self-chat", turns=turns)
    next_task(*make_workers(project, "rater"), "rate")
    task = project.tasks.get()
    assert (task.expires_at - task.started_at).total_seconds() == pytest.approx(leases * project.lease_seconds)


def test_skips_flag_nothing_and_the_study_says_that_it_needs_others():
    project = make_tested_project(1)
    study = open_study(project, "replies", raters=2)
    for rater in make_workers(project, "rater", 5):
        skip_task(rater, next_task(rater, "rate").task["id"])
    assert (project.flags.count(), progress_of(study).people_short) == (0, 2)
    assert len(rate_all(*make_workers(project, "rater"))) == 1


def test_the_author_of_the_human_reply_does_not_count_among_its_raters():
    project = make_tested_project(1)
    author, *_others = make_workers(project, "rater", 3)
    project.utterances.update(author=author)
    short = [progress_of(open_study(project, "replies", human=human)).people_short for human in (False, True)]
    assert short == [0, 1]


def test_a_studys_results_are_kept_until_other_ratings_count(monkeypatch):
    project = make_tested_project(1)
    study = open_study(project, "replies", raters=1)
    first, second = make_workers(project, "rater", 2)
    rate_all(first)
    before = results_of(study)
    with monkeypatch.context() as patch:
        patch.delattr(results, "analyse")
        assert results_of(study) == before
    remove_work(first)
    rate_all(second, score=lambda text: 1)
    assert means(study) == {CURIOUS: (1, 1), PARROT: (1, 1)}


def test_task_has_the_shape_that_the_schema_gives(models):
    project = make_tested_project()
    open_study(project, "self-chat", items=1, turns=2)
    task = next_task(make_workers(project, "rater")[0], "rate").task
    assert HeldTask().fields["choices"].to_representation(task["choices"]) == task["choices"] == [0, 1, 2]
