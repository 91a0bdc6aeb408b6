import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.db import connection

import dialoguegraph
from crowd.exports import source
from crowd.exports.snapshots import delete_snapshot, snapshot_download, take_snapshot
from crowd.graph.removal import remove_utterances
from dialoguegraph.errors import Refused
from tests.factories import grow, label_all, make_project

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def folders(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return lambda: set(Path(tmp_path, "snapshots").iterdir())


def test_a_snapshot_keeps_what_the_project_later_loses(project):
    snapshot = take_snapshot(project, "v1.0")
    remove_utterances(project, [project.utterances.filter(depth=1).first().pk])
    corpus = dialoguegraph.load(snapshot.folder)
    assert (corpus.name, len(corpus), len(corpus.labels), len(corpus.paths())) == ("v1.0", 14, 42, 8)
    assert (corpus.acts[0], corpus.agreement()["fleiss_kappa"]) == ("CM.S", 1)
    assert take_snapshot(project).counts["utterances"] == 11


def test_work_done_between_its_queries_is_not_in_a_snapshot(transactional_db, monkeypatch):
    project = make_project()
    copy_out = source.copy_out

    def work():
        grow(project)
        label_all(project)
        connection.close()

    def copy_out_then_work(*arguments):
        batches = copy_out(*arguments)
        with ThreadPoolExecutor() as workers:
            workers.submit(work).result()
        monkeypatch.undo()
        return batches

    monkeypatch.setattr(source, "copy_out", copy_out_then_work)
    counts = [take_snapshot(project).counts for _ in range(2)]
    assert [(count["utterances"], count["labels"]) for count in counts] == [(1, 0), (7, 21)]


def test_unchanged_data_are_not_stored_again_unless_named(project, folders):
    first, named = take_snapshot(project), take_snapshot(project, "v1")
    assert take_snapshot(project) == named != first
    assert folders() == {first.folder, named.folder}


@pytest.mark.parametrize(("name", "message"), [("v1", "already a snapshot"), ("../v2", "letters"), ("v" * 101, "100")])
def test_a_taken_or_odd_name_is_refused(name, message, folders):
    project = make_project()
    first = take_snapshot(project, "v1")
    with pytest.raises(Refused, match=message):
        take_snapshot(project, name)
    assert folders() == {first.folder}


def test_a_failed_snapshot_leaves_no_row_and_no_folder(project, folders, monkeypatch):
    def fill_the_disk(self):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(source.ProjectSource, "label_batches", fill_the_disk)
    with pytest.raises(Refused, match="No space left"):
        take_snapshot(project)
    assert (project.snapshots.count(), folders()) == (0, set())


def test_deleting_removes_the_files(folders, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        delete_snapshot(take_snapshot(make_project()))
    assert folders() == set()


def test_a_snapshot_that_a_job_uses_is_not_deleted(folders):
    snapshot = take_snapshot(project := make_project())
    project.jobs.create(recipe="acts", snapshot=snapshot)
    with pytest.raises(Refused, match="Delete that job first"):
        delete_snapshot(snapshot)
    assert folders() == {project.snapshots.get().folder}


def test_a_snapshot_that_lost_its_files_is_neither_sent_nor_reused():
    project = make_project()
    lost = take_snapshot(project)
    shutil.rmtree(lost.folder)
    with pytest.raises(Refused, match="missing"):
        snapshot_download(lost)
    assert take_snapshot(project) != lost
