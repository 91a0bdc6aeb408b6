import pytest

from crowd.jobs.catalogue import move_threshold
from crowd.models import Job
from tests.chat.stand_ins import add_model
from tests.factories import make_project, signed_in


@pytest.fixture
def admin(client, project, heard):
    return signed_in(client)


def classified(admin, dialogue, **models):
    chosen = {"acts": "acts", "topic": "topic"} | models
    return admin.post("/p/talk/playground/classifiers", {"dialogue": dialogue, **chosen})


def test_classifiers_score_each_line_against_the_threshold_in_force(admin, project):
    def readings():
        page = classified(admin, "Lunch?\r\n\r\nYes.\r\nanyway")
        assert "<b>tell</b>" not in page.text
        return [(each.acts[0], each.topic_score, each.switches) for each in page.context["readings"]]

    tell = ("<b>tell</b>", 0.7)
    assert readings() == [(("ask", 0.9), None, False), (tell, 0.5, False), (tell, 0.1, True)]
    for threshold, switches in [(0.6, [False, True, True]), (0, [False, False, False])]:
        move_threshold(project.trained_models.get(name="topic"), threshold)
        assert [reading[-1] for reading in readings()] == switches


def test_too_many_lines_are_refused_and_kept(admin):
    page = classified(admin, "Line\n" * 31)
    assert ("at most 30 lines" in page.text, page.text.count("Line\n")) == (True, 31)


def test_another_project_s_models_are_out_of_reach(admin, heard):
    other = make_project()
    add_model(other, "theirs"), add_model(other, "their-acts", "acts")
    reply = admin.post("/p/talk/playground/reply", {"model": "theirs", "turns": ["Hi"]}, "application/json")
    assert (reply.status_code, heard) == (400, [])
    assert classified(admin, "Hi", acts="their-acts").context["readings"] is None
    page = admin.get("/p/talk/playground?model=theirs")
    assert ([pane["bot"].name for pane in page.context["panes"]], "has no model" in page.text) == (["plato"], True)


@pytest.mark.parametrize("body", ["{", "[]", '{"model": 1}', '{"model": "plato"}', '{"model": "plato", "turns": [1]}'])
def test_bad_call_is_a_400(admin, body):
    reply = admin.post("/p/talk/playground/reply", body, "application/json")
    assert (reply.status_code, list(reply.json())) == (400, ["detail"])


def test_first_model_is_queued_once_and_its_failure_is_shown(admin):
    project = make_project("new")
    for _ in range(2):
        page = admin.post("/p/new/playground/first-model", follow=True)
    assert list(project.jobs.values_list("recipe", "preset")) == [("plato", "tiny")]
    assert "No worker is running" in page.text or "broker" in page.text
    project.jobs.update(state=Job.State.FAILED, error="Too few dialogues.")
    assert "failed: Too few dialogues." in admin.get("/p/new/playground").text


def test_a_model_s_own_caution_is_given_once_and_no_other(admin, project):
    caution = "It learnt from only 9,000 replies."
    add_model(project, "scant", preset="cpu", details={"caution": caution})
    page = admin.get("/p/talk/playground?model=scant&beside=scant:no-switch").text
    assert (page.count("Do not expect sense from scant."), page.count(caution)) == (1, 1)
    assert "Do not expect sense" not in admin.get("/p/talk/playground?model=plato").text
