import contextlib

import pytest
from django.apps import apps
from django.core import serializers
from django.core.files.base import ContentFile

from crowd.accounts.links import find_link
from crowd.audit.rules import audit
from crowd.errands import errand
from crowd.errands.errand import start_errand
from crowd.exports.prepared import prepare
from crowd.exports.snapshots import take_snapshot
from crowd.imports.uploads import keep_upload
from crowd.recruiting.entrances import admit, open_entrances
from crowd.recruiting.erasure import erase_worker, find_traces
from crowd.recruiting.feedback import give_feedback
from crowd.work.tasks import answer_task, next_task
from dialoguegraph.errors import Refused
from tests.factories import grow, label_all, let_time_pass, make_project, make_workers, signed_in, write

pytestmark = pytest.mark.django_db


@pytest.fixture
def project():
    return make_project("talk", topics=2, branching=[1, 1], word_list=["secret"])


@pytest.fixture
def worker(project):
    """A Prolific participant with a reply, a late reply, a report and a comment."""
    worker = admit(open_entrances(project, "prolific", completion_code="C")[0], "token", "participant-7")
    write(worker, "A private secret")
    task = next_task(worker, "write").task
    let_time_pass(project)
    grow(project)
    assert answer_task(worker, task["id"], {"text": "A private afterthought"})[0].outcome == "late"
    project.flags.create(utterance=project.utterances.first(), reason="reported", reporter=worker, detail="My note")
    give_feedback(worker, 3, "My comment")
    label_all(project)
    return worker


def stored(*texts):
    """Those of the texts that any row of any table holds."""
    rows = [row for model in apps.get_app_config("crowd").get_models() for row in model.objects.all()]
    dump = serializers.serialize("json", rows)
    return [text for text in texts if text in dump]


PERSONAL = ["participant-7", "My note", "My comment"]
WRITTEN = ["A private secret", "A private afterthought"]


def test_erasing_a_worker_keeps_their_text_if_asked(api, project, worker):
    assert stored(*PERSONAL, *WRITTEN) == PERSONAL + WRITTEN
    api("post", f"/talk/workers/{worker.pseudonym}/erasure", {"erase_text": False})
    assert stored(*PERSONAL, *WRITTEN) == WRITTEN
    assert (project.utterances.live().count(), find_link("token")) == (6, None)
    api("post", f"/talk/workers/{worker.pseudonym}/link", status=400)
    api("patch", f"/talk/workers/{worker.pseudonym}", {"blocked": False}, status=400)


def test_erased_text_is_overwritten_and_the_ledger_stays_whole(client, project, worker):
    ledger = list(project.entries.order_by("pk").values())
    url = f"/p/talk/people/workers/{worker.pseudonym}/erase"
    assert "still owed ¥8" in signed_in(client).get(url).text
    client.post(url, {"text": "erase", "sure": "on"})
    assert stored(*PERSONAL, *WRITTEN) == []
    assert list(project.entries.order_by("pk").values()) == ledger
    assert project.utterances.live().count() == 4
    assert audit(project) == []
    assert write(make_workers(project, "B")[0])


def test_nothing_is_erased_without_a_choice_about_the_text(client, api, worker):
    signed_in(client).post(f"/p/talk/people/workers/{worker.pseudonym}/erase", {"sure": "on"})
    api("post", f"/talk/workers/{worker.pseudonym}/erasure", {}, status=400)
    assert stored(*PERSONAL) == PERSONAL


def test_a_reply_under_way_cannot_arrive_after_the_erasure(project):
    [worker] = make_workers(project, "B")
    task = next_task(worker, "write").task
    erase_worker(worker, erase_text=True)
    with pytest.raises(Refused):
        answer_task(worker, task["id"], {"text": "Too late"})


def test_the_snapshots_and_models_that_hold_their_text_are_listed(api, project):
    def snapshot_and_train(name):
        take_snapshot(project, name)
        project.trained_models.create(name=f"from-{name}", recipe="acts", info={"snapshot": name})

    snapshot_and_train("before")
    writer, bystander = make_workers(project, "B", 2)
    write(writer)
    snapshot_and_train("during")
    erase_worker(writer, erase_text=True)
    snapshot_and_train("after")
    traces = {"erased": True, "utterances": 0, "unpaid": 4, "snapshots": ["during"], "models": ["from-during"]}
    assert api("get", f"/talk/workers/{writer.pseudonym}/erasure") == traces | {
        "chats": 0,
        "temporary_files": 0,
        "backups": [],
        "moved_backups": 0,
    }
    assert (find_traces(bystander).snapshots, find_traces(bystander).models) == ([], [])


@pytest.mark.django_db(transaction=True)
def test_erasing_deletes_the_projects_uploads_and_prepared_exports_even_one_under_way(project, monkeypatch):
    [writer] = make_workers(project, "B")
    write(writer)
    uploads = [keep_upload(each, ContentFile(b"id,text")) for each in (project, make_project())]
    start_errand(project, prepare, kind="utterances").result()
    monkeypatch.setattr(errand, "PATIENCE_SECONDS", 0)
    under_way = start_errand(project, prepare, kind="pairs")
    assert find_traces(writer).temporary_files == 3
    erase_worker(writer, erase_text=True)
    assert ([upload.exists() for upload in uploads], [*project.errands.all()]) == ([False, True], [under_way])
    with contextlib.suppress(Refused):
        under_way.result()
    assert (project.errands.count(), under_way.folder.exists()) == (0, False)
