import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from crowd.agreement.reports import measure_project
from tests.factories import api_headers


@pytest.fixture
def call(client, project):
    headers = api_headers()

    def call(path, body=None):
        address = f"/api/v1/projects/{project.slug}/{path}"
        if body is None:
            return client.get(address, headers=headers)
        return client.post(address, body, headers=headers, content_type="application/json")

    return call


def test_labelling_is_opened_and_followed(call):
    assert call("judging", {"sample": 1}).json() == {"dialogues": 1, "utterances": 3, "tasks": 3}
    assert call("judging").json() == [
        {"kind": "label", "tasks": 3, "done": 0, "judges_short": 3},
        {"kind": "review", "tasks": 0, "done": 0, "judges_short": 0},
    ]
    assert list(call("judging", {"kind": "write"}).json()) == ["kind"]
    assert list(call("judging", {"sampel": 1}).json()) == ["sampel"]


def test_the_report_and_its_files(call, project, opener):
    assert call("agreement").json() == measure_project(project)
    assert call("agreement?question=quality").json()["reason"] == "There are no labels."
    assert list(call("agreement?question=gold").json()) == ["question"]
    assert call("agreement/acts").json()["dialogues"] == 4
    assert rb"\caption{Fleiss' kappa per act.}" in b"".join(call("agreement/report.tex").streaming_content)
    assert f'"{opener.key}","CM.Q"' in b"".join(call("agreement/consensus.csv").streaming_content).decode()


def test_a_dispute_is_listed_ruled_on_and_released(call, project, opener):
    names = list(project.workers.filter(judges=True).order_by("pk").values_list("pseudonym", flat=True))
    ruling = {"task": opener.key, "label": "O", "gold": False}
    assert call("rulings", {"task": opener.key, "label": "O"}).json() == ruling
    assert call("rulings").json() == [ruling]
    dispute = {
        "utterance": {"id": opener.key, "speaker": "A", "text": opener.text},
        "before": [],
        "votes": {"CM.Q": names[:2], "CS.Q": names[2:]},
        "consensus": "CM.Q",
        "ruling": "O",
    }
    assert call("agreement/disputes").json() == {"count": 1, "results": [dispute]}
    assert call("agreement/disputes?offset=5").json() == {"count": 1, "results": []}
    assert list(call("rulings", {"task": opener.key, "label": "X"}).json()) == ["label"]
    call("rulings/withdraw", {"task": opener.key})
    assert call("rulings").json() == []


def test_gold_from_a_file_scores_the_raters(call, client, project, opener):
    file = SimpleUploadedFile("gold.csv", f"task,label\n{opener.key},CS.Q\n".encode())
    reply = client.post(f"/api/v1/projects/{project.slug}/gold", {"file": file}, headers=api_headers())
    assert reply.json() == {"items": 1}
    assert [rater["gold_accuracy"] for rater in call("agreement/raters").json()] == [0, 0, 1]
