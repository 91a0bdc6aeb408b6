import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowd.accounts.links import invite
from crowd.models import Worker
from crowd.recruiting.qualification import format_questions, parse_questions
from tests.factories import make_project, signed_in, write

TEST = "Sky?\r\n* Blue\r\nGreen\r\n \r\n\r\n草の色は？\r\n赤\r\n＊緑\r\n"


@pytest.fixture
def invitation(client, db):
    """A writer who is signed in on `client`."""
    [invitation] = invite(make_project("talk", topics=3), "B")
    client.post(invitation.url)
    return invitation


@pytest.fixture
def desk(invitation):
    return f"/w/talk/{invitation.worker.pseudonym}/"


def ask_for_work(client, invitation):
    headers = {"Authorization": f"Bearer {invitation.token}"}
    return client.post("/api/v1/projects/talk/next", {"kind": "write"}, "application/json", headers=headers).json()


def test_work_waits_for_consent_to_the_text_in_force(client, api, invitation, desk):
    api("put", "/talk/consent", {"text": "First <text>"})
    assert ask_for_work(client, invitation)["code"] == "consent"
    assert "First &lt;text&gt;" in client.get(desk, follow=True).text
    api("put", "/talk/consent", {"text": "Second"})
    assert "has just changed" in client.post(f"{desk}consent", {"version": 1}).text
    client.post(f"{desk}consent", {"version": 2})
    task = ask_for_work(client, invitation)["task"]
    assert invitation.worker.tasks.get(pk=task["id"]).consent_version == 2


@pytest.mark.parametrize(
    ("step", "body"),
    [
        ("consent", {"text": "New terms"}),
        ("qualification", {"questions": [{"prompt": "Sky?", "choices": ["Blue", "Green"], "answer": "Blue"}]}),
    ],
)
def test_a_task_in_hand_is_finished_and_paid_before_a_new_step(client, api, invitation, desk, step, body):
    task = ask_for_work(client, invitation)["task"]
    api("put", f"/talk/{step}", body)
    assert (client.get(desk).status_code, ask_for_work(client, invitation)["task"]) == (200, task)
    headers = {"Authorization": f"Bearer {invitation.token}"}
    reply = client.post(
        f"/api/v1/tasks/{task['id']}/answer", {"text": "Hi"}, "application/json", headers=headers
    ).json()
    assert [reply[name] for name in ("outcome", "earned", "task", "reason")] == ["accepted", 4, None, step]
    assert (client.get(desk).url, ask_for_work(client, invitation)["code"]) == (desk + step, step)


def test_only_a_changed_consent_text_is_a_new_version(client, api, invitation):
    assert [api("put", "/talk/consent", {"text": t})["version"] for t in ["a\nb", "", "a\nb"]] == [1, 0, 1]
    signed_in(client).post("/p/talk/people/requirements", {"consent": "", "text": "a\r\nb"})
    texts = api("put", "/talk/consent", {"text": "c"})["texts"]
    assert [(text["version"], text["text"]) for text in texts] == [(1, "a\nb"), (2, "c")]


def test_the_test_is_taken_once_unless_the_admin_allows_another_try(client, api, invitation, desk):
    signed_in(client).post("/p/talk/people/requirements", {"test": "", "questions": TEST})
    assert ask_for_work(client, invitation)["code"] == "qualification"
    assert "* Blue" not in client.get(desk, follow=True).text
    client.post(f"{desk}qualification", {"q1": "Blue"})
    assert Worker.objects.get().qualified is None
    client.post(f"{desk}qualification", {"q1": "Blue", "q2": "赤"})
    assert "did not pass" in client.post(f"{desk}qualification", {"q1": "Blue", "q2": "緑"}, follow=True).text
    api("patch", f"/talk/workers/{invitation.worker.pseudonym}", {"qualified": None})
    client.post(f"{desk}qualification", {"q1": "Blue", "q2": "緑"})
    assert ask_for_work(client, invitation)["task"]


def test_an_empty_test_is_no_test(client, api, invitation):
    question = {"prompt": "Sky?", "choices": ["Blue", "Green"], "answer": "Blue"}
    assert api("put", "/talk/qualification", {"questions": [question]}) == {"questions": [question], "pass_mark": 1}
    assert api("put", "/talk/qualification", {"questions": []}) == {"questions": [], "pass_mark": None}
    assert ask_for_work(client, invitation)["task"]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"questions": "Sky?\nBlue\nGreen"}, "exactly one choice of question 1"),
        ({"questions": TEST + "\nSea?\n*Blue"}, "Question 3 needs two or more"),
        ({"questions": "Sky?\n*Blue\nBlue"}, "all different"),
        ({"questions": TEST, "pass_mark": 3}, "between 1 and 2"),
    ],
)
def test_a_broken_test_is_explained_and_not_required(client, invitation, typed, cause):
    assert cause in signed_in(client).post("/p/talk/people/requirements", {"test": "", **typed}).text
    assert ask_for_work(client, invitation)["task"]


line = st.text("aあ* ?", min_size=1).map(str.strip).filter(lambda text: text and text[0] != "*")


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(line, st.lists(line, min_size=2, max_size=4, unique=True), st.integers(0, 1)), max_size=3))
def test_questions_read_back_as_they_were_written(rows):
    questions = [{"prompt": prompt, "choices": choices, "answer": choices[right]} for prompt, choices, right in rows]
    assert parse_questions(format_questions(questions)) == questions


def test_the_questionnaire_is_put_once_to_those_who_worked(client, api, invitation, desk):
    assert api("get", "/talk/questionnaire")["mean"] is None
    api("patch", "/talk", {"exit_questionnaire": True})
    assert client.get(f"{desk}finish").context["form"] is None
    write(invitation.worker)
    assert list(client.post(f"{desk}finish", {"interest": 6}).context["form"].errors) == ["interest"]
    client.post(f"{desk}finish", {"interest": 4, "comment": "=Fun <3"})
    client.post(f"{desk}finish", {"interest": 1})
    assert api("get", "/talk/questionnaire") == {
        "mean": 4.0,
        "counts": {"5": 0, "4": 1, "3": 0, "2": 0, "1": 0},
        "answers": [{"worker": invitation.worker.pseudonym, "interest": 4, "comment": "=Fun <3"}],
    }
    assert "=Fun &lt;3" in signed_in(client).get("/p/talk/people/questionnaire").text
    assert b"'=Fun <3" in client.get("/p/talk/people/questionnaire?download").getvalue()
