import pytest

from crowd.audit.rules import audit
from crowd.graph.removal import remove_utterances
from crowd.labelling.gold import add_gold
from crowd.quality.moderation import Affected, flagged, remove_work, restore_work
from crowd.quality.standings import count_standings
from tests.factories import api_headers, grow, label_all, make_project, make_workers, signed_in, write

pytestmark = pytest.mark.django_db


def test_removing_a_writers_work_takes_no_pay_and_can_be_undone():
    project = make_project(topics=2)
    spammer, *_ = grow(project)
    assert remove_work(spammer) == Affected(utterances=6)
    assert (project.entries.count(), audit(project)) == (12, [])
    write(*make_workers(project, "B"))
    assert restore_work(spammer) == Affected(utterances=3, not_restored=1)
    assert audit(project) == []


def test_removed_labels_are_redone_by_others_or_restored():
    project = make_project(topics=2, branching=[1])
    grow(project)
    careless, *_ = label_all(project)
    assert (remove_work(careless), project.judgments.counted().count()) == (Affected(0, judgments=4), 8)
    assert (restore_work(careless), project.judgments.counted().count()) == (Affected(0, judgments=4), 12)
    remove_work(careless)
    label_all(project, annotators=[careless, *make_workers(project, "annotator")])
    assert restore_work(careless) == Affected(0, not_restored=4)
    assert (project.judgments.counted().count(), audit(project)) == (12, [])


def test_standings_put_the_flagged_and_then_the_disagreeing_first():
    project = make_project(topics=4, branching=[2], gold_every=2)
    honest, spammer = make_workers(project, "B", 2)
    for number in range(4):
        write(honest)
        write(spammer, f"Ad {number}", pasted=True)
    add_gold(project, {project.utterances.openers().first().pk: "O"})
    *_, contrary = label_all(project, lambda index, utterance: "CM.Q" if index == 2 else "O")
    first, second, *_ = count_standings(project)
    assert (first.worker, first.replies, first.flagged) == (spammer.pseudonym, 4, 4)
    assert (second.worker, second.labels, second.agreement, second.gold_accuracy) == (contrary.pseudonym, 12, 0, 0)


def test_queue_can_be_filtered_and_decided_through_the_api(client):
    project = make_project("chat", topics=2)
    (writer,) = make_workers(project, "B")
    write(writer, "a@b.org")
    write(writer, "Ad", pasted=True)
    url, headers = "/api/v1/projects/chat/moderation", api_headers()
    (case,) = client.get(url, {"reason": "contact", "worker": writer.pseudonym}, headers=headers).json()
    assert case["text"] == "a@b.org"
    decided = client.post(url, {"decision": "remove", "ids": [case["id"]]}, "application/json", headers=headers)
    assert (decided.json()["utterances"], [utterance.text for utterance in flagged(project)]) == (1, ["Ad"])
    assert client.post(url, {"decision": "keep", "ids": ["x"]}, "application/json", headers=headers).status_code == 400


@pytest.mark.parametrize("cases", [1, 3])
def test_queue_page_takes_a_fixed_number_of_queries(client, django_assert_num_queries, cases):
    project = make_project("chat", topics=cases)
    for writer in make_workers(project, "B", cases):
        write(writer, "<b>Ad</b>", pasted=True)
    signed_in(client)
    with django_assert_num_queries(6):
        assert client.get("/p/chat/moderation/").text.count("&lt;b&gt;Ad") == cases


def test_restoring_a_writers_work_leaves_out_what_was_removed_for_its_own_faults():
    project = make_project(topics=2, branching=[1])
    (writer,) = make_workers(project, "B")
    write(writer, "Fine")
    write(writer, "Offensive")
    remove_utterances(project, [project.utterances.get(text="Offensive").pk])
    remove_work(writer)
    assert count_standings(project)[0].flagged == 0
    assert restore_work(writer) == Affected(utterances=1)
    assert [reply.text for reply in project.utterances.live().written()] == ["Fine"]
