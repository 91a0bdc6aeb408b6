from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from crowd.accounts.links import invite
from crowd.audit.rules import audit
from crowd.chat.bots import Unavailable
from crowd.dashboard.holdups import find_holdups
from crowd.desk.views import describe_work
from crowd.jobs.catalogue import delete_model
from crowd.models import Conversation, Endpoint, Study
from crowd.quality.moderation import remove_work, restore_work
from crowd.recruiting.erasure import erase_worker, find_traces
from crowd.studies import chatting
from crowd.studies.needs import require_unneeded
from crowd.studies.results import results_of
from crowd.work.tasks import answer_task, next_task, skip_task
from dialoguegraph.errors import Refused
from tests.factories import let_time_pass, make_workers, signed_in
from tests.studies import CURIOUS, PARROT, SCRIPTS, chat, hold_chats, make_tested_project, open_study, rate_all
from tests.threads import at_once

pytestmark = pytest.mark.usefixtures("models")
HELLO = {"chat": 1, "turn": 1, "text": "Hello"}


def begin(protocol="engagement", **fields):
    project = make_tested_project(1)
    study = open_study(project, protocol, **fields)
    (rater,) = make_workers(project, "rater")
    return study, rater, next_task(rater, "chat").task["id"]


def lines_of(rater):
    return next_task(rater, "chat").task["chats"][0]["lines"]


def lengths(study):
    found = results_of(study)["lengths"]
    return found and {row["model"]: row["counts"] for row in found["models"]}


def test_an_engagement_chat_ends_by_giving_up_a_repeat_or_the_limit_and_pays_the_same():
    project = make_tested_project(2, pay_chat=7)
    study = open_study(project, "engagement", turns=4)
    (rater,) = make_workers(project, "rater")
    chat(rater, give_up_after=3)
    chat(rater)
    assert sorted(Conversation.objects.values_list("model", "length", "ending")) == [
        *[(CURIOUS, 7, "gave_up"), (CURIOUS, 9, "limit")],
        *[(PARROT, 5, "repeated")] * 2,
    ]
    assert sorted(Conversation.objects.filter(model=PARROT).values_list("position", flat=True)) == [1, 2]
    assert lengths(study) == {CURIOUS: [[7, 1], [9, 1]], PARROT: [[5, 2]]}
    assert (project.workers.get().earned, next_task(rater, "rate").reason) == (28, "finished")
    assert audit(project) == []


def test_finished_chats_go_to_the_raters_who_score_only_the_models_side():
    study, rater, task_id = begin("human-chat", turns=3, raters=2)
    hold_chats(rater)
    assert next_task(rater, "rate").task is None
    answer_task(rater, task_id, {})
    answer_task(rater, task_id, {})
    tasks = [task for each in [rater, *make_workers(study.project, "rater", 2)] for task in rate_all(each)]
    assert len(tasks) == 2
    assert [bool(line["questions"]) for line in tasks[0]["dialogues"][0]["lines"]] == [False, True] * 3
    assert [(row["mean"], row["ratings"]) for row in results_of(study)["questions"][0]["models"]] == [(2, 6), (0, 6)]
    assert audit(study.project) == []


@pytest.mark.parametrize("error", [Unavailable, Refused])
def test_a_models_failure_keeps_the_line_and_reaches_only_the_admin(models, error):
    def fail():
        raise error("Weights of secret-model are missing.")

    project = make_tested_project(1)
    study = open_study(project, "engagement", [PARROT], title="secret")
    client = Client(headers={"Authorization": f"Bearer {invite(project, 'rater')[0].token}"})

    def post(path, body=None):
        reply = client.post(f"/api/v1/{path}", body or {}, content_type="application/json")
        assert (reply.status_code, "secret" in reply.text, "parrot" in reply.text) == (200, False, False)
        study.refresh_from_db()
        return reply.json()["task"]

    task = f"tasks/{post(f'projects/{project.slug}/next', {'kind': 'chat'})['id']}"
    post(f"{task}/say", HELLO)
    models.before = fail
    assert post(f"{task}/listen")["chats"] == [{"lines": ["Hello"], "waiting": True, "over": False}]
    assert study.problem == "outside/parrot: Weights of secret-model are missing."
    assert "studies" in [holdup.page for holdup in find_holdups(project, 0)]
    models.before = lambda: None
    assert post(f"{task}/listen")["chats"][0]["lines"] == ["Hello", "Quite so."]
    assert study.problem == ""
    assert post(f"{task}/give-up", {"chat": 1})["chats"][0]["over"]


@pytest.mark.django_db(transaction=True)
def test_a_model_is_asked_with_no_transaction_and_racing_requests_store_one_line_each(models):
    _study, rater, task_id = begin(models=[PARROT])
    in_transaction = []
    models.before = lambda: in_transaction.append(connection.in_atomic_block)

    def exchange():
        chatting.say(rater, task_id, HELLO)
        chatting.listen(rater, task_id)

    at_once([exchange] * 5)
    assert lines_of(rater) == ["Hello", "Quite so."]
    assert set(in_transaction) == {False}


def test_calls_out_of_turn_are_refused_and_change_nothing():
    _study, rater, task_id = begin()
    chatting.say(rater, task_id, HELLO)
    changes = [{"text": "Other"}, {"text": " "}, {"text": "x" * 501}, {"text": "\0"}, {"turn": 2}, {"turn": 3}]
    changes += [{"turn": -1}, {"turn": "1"}, {"chat": 2}, {"chat": 3}, {"chat": 0}, {"chat": None}]
    calls = [*((chatting.say, HELLO | change) for change in changes), (chatting.give_up, HELLO), (answer_task, {})]
    for call, body in calls:
        with pytest.raises(Refused):
            call(rater, task_id, body)
    assert lines_of(rater) == ["Hello"]


def test_a_chat_of_set_length_cannot_be_given_up():
    _study, rater, _task_id = begin("human-chat")
    with pytest.raises(Refused, match="set length"):
        hold_chats(rater, give_up_after=1)


def test_a_models_unstorable_text_is_repaired(monkeypatch):
    monkeypatch.setitem(SCRIPTS, PARROT, lambda turns: "a\0b")
    _study, rater, task_id = begin(models=[PARROT])
    chatting.say(rater, task_id, HELLO)
    chatting.listen(rater, task_id)
    assert lines_of(rater) == ["Hello", "a\ufffdb"]


def test_each_line_starts_the_time_again_unless_someone_else_has_the_slot():
    study, rater, task_id = begin()
    (other,) = make_workers(study.project, "rater")
    let_time_pass(study.project)
    chatting.say(rater, task_id, HELLO)
    assert next_task(other, "chat").reason == "all_held"

    chatting.listen(rater, task_id)
    hold_chats(rater, give_up_after=1)
    let_time_pass(study.project)
    chat(other, give_up_after=2)
    assert answer_task(rater, task_id, {})[0].outcome == "late"
    assert lengths(study) == {CURIOUS: [[5, 1]], PARROT: [[5, 1]]}
    assert audit(study.project) == []


def test_a_task_that_went_to_someone_else_takes_no_more_lines():
    study, slow, task_id = begin()
    (other,) = make_workers(study.project, "rater")
    let_time_pass(study.project)
    for take_over in (lambda: next_task(other, "chat"), lambda: chat(other, give_up_after=1)):
        take_over()
        with pytest.raises(Refused, match="went to someone else"):
            chatting.say(slow, task_id, HELLO)
    assert not Conversation.objects.filter(trial__task=task_id).exists()


def test_a_model_is_asked_once_however_many_listen_unless_the_one_who_asked_has_died(models):
    _study, rater, task_id = begin(models=[CURIOUS])
    models.prompts.clear()
    models.before = lambda: chatting.listen(rater, task_id)
    chatting.say(rater, task_id, HELLO)
    chatting.listen(rater, task_id)
    assert (len(models.prompts), len(lines_of(rater))) == (1, 2)
    chatting.say(rater, task_id, HELLO | {"turn": 3})
    Conversation.objects.update(asked_at=timezone.now() - timedelta(hours=1))
    chatting.listen(rater, task_id)
    assert (len(models.prompts), len(lines_of(rater))) == (2, 4)


def test_a_model_or_endpoint_stays_for_as_long_as_a_study_needs_it(client):
    study, rater, _task_id = begin(models=[PARROT])
    deletion = f"/endpoints/{Endpoint.objects.get(name='parrot').pk}/delete"
    assert "still to be held" in signed_in(client).post(deletion, follow=True).text
    chat(rater, give_up_after=1)
    assert "were deleted" in client.post(deletion, follow=True).text

    model = study.project.trained_models.create(name="own", recipe="plato", info={})
    Study.objects.update(bots=["own:no-switch"], state=Study.State.PREPARING)
    with pytest.raises(Refused, match="being prepared with own"):
        delete_model(model)


def test_an_ended_study_keeps_results_and_pay_and_frees_its_models_once_no_chat_is_in_hand(api, client):
    project = make_tested_project(4, slug="talk")
    study = open_study(project, "engagement", [PARROT])
    finisher, leaver = make_workers(project, "rater", 2)
    hold_chats(finisher, give_up_after=1)
    left = next_task(leaver, "chat").task["id"]
    assert "chat" in describe_work(leaver)["rates"]
    assert api("post", f"/talk/studies/{study.pk}/end")["state"] == "ended"
    assert "ended for good" in api("patch", f"/talk/studies/{study.pk}", {"open": True}, status=400)["state"][0]

    chat(finisher)
    assert next_task(finisher, "chat").task is None
    chatting.say(leaver, left, HELLO)
    expiry = leaver.tasks.get().expires_at
    chatting.listen(leaver, left)
    assert leaver.tasks.get().expires_at == expiry
    with pytest.raises(Refused, match="still chatting"):
        require_unneeded(PARROT)
    leaver.tasks.update(expires_at=timezone.now() - timedelta(hours=1))
    project.slots.filter(holder=leaver).update(leased_until=timezone.now() - timedelta(hours=1))
    with pytest.raises(Refused, match="has ended"):
        chatting.say(leaver, left, HELLO | {"turn": 3})
    require_unneeded(PARROT)

    progress = api("get", f"/talk/studies/{study.pk}")["progress"]
    assert [progress[name] for name in ("tasks_done", "spent", "cost_left", "over")] == [1, 30, 0, True]
    assert (list(describe_work(leaver)["rates"]), audit(project)) == (["rate"], [])
    page = signed_in(client).get(f"/p/talk/studies/{study.pk}").text
    assert [words in page for words in ("Dialogue length", "Pause", "Invite raters")] == [True, False, False]


def test_skipped_chats_do_not_count_and_take_no_more_lines():
    study, rater, task_id = begin()
    hold_chats(rater, give_up_after=1)
    skip_task(rater, task_id)
    with pytest.raises(Refused):
        chatting.say(rater, task_id, HELLO)
    assert lengths(study) is None
    assert lines_of(*make_workers(study.project, "rater")) == []


def test_removing_someones_chats_closes_their_rating_until_they_are_restored():
    study, rater, _task_id = begin("human-chat", turns=1, raters=1)
    (other,) = make_workers(study.project, "rater")
    chat(rater)
    remove_work(rater)
    assert (lengths(study), next_task(other, "rate").task) == (None, None)
    restore_work(rater)
    assert (next_task(other, "chat").task, len(rate_all(other))) == (None, 1)
    assert audit(study.project) == []


def test_erasing_a_worker_overwrites_their_chats_for_good_and_offers_the_opener_again():
    project = make_tested_project(2)
    study = open_study(project, "human-chat", turns=1, raters=2)
    leaver, other = make_workers(project, "rater", 2)
    chat(leaver, words="level")
    hold_chats(leaver, words="level")
    rate_all(other)
    assert find_traces(leaver).chats == 4

    erase_worker(leaver, erase_text=True)
    restore_work(leaver)
    assert {line for lines in Conversation.objects.values_list("lines", flat=True) for line in lines} == {"[erased]"}
    assert (find_traces(leaver).chats, results_of(study)["raters"]) == (0, [])
    chat(other)
    chat(other)
    assert len(rate_all(other)) == 2
    assert audit(project) == []


def test_a_reply_that_arrives_after_the_erasure_is_dropped(models):
    _study, rater, task_id = begin(models=[CURIOUS])
    chatting.say(rater, task_id, HELLO)
    models.before = lambda: erase_worker(rater, erase_text=True)
    chatting.listen(rater, task_id)
    assert Conversation.objects.get().lines == ["[erased]"]


def test_audit_finds_an_accepted_chat_that_is_unfinished():
    study, rater, _task_id = begin()
    chat(rater, give_up_after=1)
    Conversation.objects.filter(model=PARROT).update(ending="")
    assert [each.problem for each in audit(study.project)] == [
        "An accepted chat task lacks a finished chat with a model"
    ]
