import sys

import pytest

from crowd.accounts.admins import owner
from crowd.exports.snapshots import take_snapshot
from crowd.jobs import process
from crowd.jobs.local_files import anchor_paths, refuse_paths
from crowd.jobs.models import Job
from crowd.jobs.queueing import cancel_job, delete_job, queue_tagging, queue_training, resume_job
from crowd.models import Admin
from crowd.writing.openers import add_openers
from dialoguegraph.errors import Refused
from tests.factories import make_project, signed_in
from tests.jobs.samples import TOPIC, make_job, make_model, offer


@pytest.mark.parametrize(
    ("recipe", "preset", "overrides", "message"),
    [
        ("act", "tiny", {}, "no recipe 'act'"),
        ("acts", "huge", {}, "no preset 'huge'"),
        ("acts", "tiny", {"epoch": "2"}, "no setting 'epoch'"),
        ("acts", "tiny", {"epochs": "two"}, "epochs must be a whole number"),
        ("acts", "tiny", {"learning_rate": "nan"}, "learning_rate must be a number"),
    ],
)
def test_bad_choices_are_refused_before_anything_is_queued(project, recipe, preset, overrides, message):
    with pytest.raises(Refused, match=message):
        queue_training(project, recipe, preset, overrides)
    assert not Job.objects.exists()


def test_settings_are_stored_as_checked(project):
    job = queue_training(project, "acts", "tiny", {"epochs": " 2", "dropout": "0.10"})
    assert job.settings == {"epochs": 2, "dropout": 0.1}


def test_missing_data_is_named(db):
    with pytest.raises(Refused, match="no utterances yet"):
        queue_training(make_project(topics=0), "topic", "tiny", {})
    with pytest.raises(Refused, match="learns from labels"):
        queue_training(make_project(), "acts", "tiny", {})


def test_without_the_libraries_it_says_what_to_install_unless_a_worker_has_them(project, monkeypatch):
    monkeypatch.setattr(process, "LIBRARIES", ("torch", "not_installed"))
    with pytest.raises(Refused, match=r'\(not_installed\).*pip install "dialoguegraph\[train\]"'):
        queue_training(project, "acts", "tiny", {})
    offer()
    assert queue_training(project, "acts", "tiny", {}).state == "queued"


def test_only_fitting_states_can_be_cancelled_resumed_or_deleted(project):
    with pytest.raises(Refused, match="already ended"):
        cancel_job(make_job(project, state="done"))
    with pytest.raises(Refused, match="Only a cancelled or failed"):
        resume_job(make_job(project, state="done"))
    with pytest.raises(Refused, match="Cancel it first"):
        delete_job(make_job(project))
    assert cancel_job(cancel_job(make_job(project))).state == "cancelled"


def test_deleting_a_job_frees_its_files_and_keeps_its_model(project, django_capture_on_commit_callbacks):
    job = make_job(project, state="done", model=make_model(project))
    job.folder.mkdir(parents=True)
    with django_capture_on_commit_callbacks(execute=True):
        delete_job(job)
    assert (job.folder.exists(), project.jobs.count(), project.trained_models.count()) == (False, 0, 1)


def test_tagging_again_resumes_unless_the_project_has_grown(project):
    model = make_model(project)
    job = queue_tagging(project, model)
    assert queue_tagging(project, model) == job
    Job.objects.update(snapshot=take_snapshot(project))
    cancel_job(job)
    assert (queue_tagging(project, model), Job.objects.get().state) == (job, "queued")
    add_openers(project, [("New", "Anything new?")])
    assert queue_tagging(project, model) != job


def test_only_an_act_classifier_tags(project):
    with pytest.raises(Refused, match="not an act classifier"):
        queue_tagging(project, make_model(project, TOPIC))


def test_a_typed_path_is_made_absolute(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("bert", "scratch", "2"):
        (tmp_path / name).mkdir()
    assert anchor_paths({"backbone": "bert", "epochs": "2"}) == {"backbone": str(tmp_path / "bert"), "epochs": "2"}
    assert anchor_paths({"backbone": "scratch"}) == {"backbone": "scratch"}


@pytest.mark.parametrize("overrides", [{"backbone": "/srv/bert"}, {"backbone": "../bert"}, {"vectors": "words.txt"}])
def test_only_the_owner_names_files_on_the_server(db, overrides):
    colleague = Admin.objects.create(name="Colleague")
    with pytest.raises(Refused, match="owner"):
        refuse_paths(colleague, overrides)
    refuse_paths(owner(), overrides)
    refuse_paths(colleague, {"backbone": "FacebookAI/roberta-base"})


@pytest.mark.parametrize("page", ["training", "playground"])
def test_pages_say_what_to_install_before_anyone_tries(client, project, monkeypatch, page):
    signed_in(client)
    assert "pip install" not in client.get(f"/p/{project.slug}/{page}").text
    monkeypatch.setattr(process, "LIBRARIES", ("not_installed",))
    assert client.get(f"/p/{project.slug}/{page}").text.count(f"{sys.executable} -m pip install") == 1
