"""How an attempt ends, with short scripts in the place of training."""

import os
import sys
import threading

import psutil
import pytest
from django.db import connection

from crowd.jobs import running
from crowd.jobs.devices import LocalDevice
from crowd.jobs.progress import LOG_TAIL_BYTES, read_tail
from crowd.jobs.queueing import cancel_job, queue_training
from tests.factories import make_project
from tests.jobs.samples import TOPIC, fresh, is_alive, make_job, model_files, until


@pytest.fixture
def job(transactional_db):
    return make_job(make_project())


@pytest.fixture
def run(job, monkeypatch):
    def run_script(script, card=""):
        monkeypatch.setattr(running, "command_of", lambda _: [sys.executable, "-c", script])
        running.run_job(job.pk, [LocalDevice("here", card)], threading.Event())
        return fresh(job)

    return run_script


def test_a_job_runs_at_low_priority_on_its_own_card_and_a_crash_points_to_the_log(run):
    job = run("import os; print(os.nice(0), os.environ['CUDA_VISIBLE_DEVICES']); exit(3)", card="2")
    assert (job.state, job.log) == ("failed", f"{min(os.nice(0) + 10, 19)} 2\n")
    assert job.error == "Training stopped with exit status 3. The end of the log shows why."


def test_the_message_of_a_failed_run_is_the_jobs_and_does_not_outlive_its_attempt(job, run):
    event = '{"event": "failed", "message": "Too little data."}'
    assert (
        run(f"print({event!r}, file=open({str(job.folder / 'events.jsonl')!r}, 'a')); exit(1)").error
        == "Too little data."
    )
    job.project.jobs.update(state="queued")
    assert "exit status 2" in run("exit(2)").error


def test_a_job_that_outlasts_its_database_connection_still_records_its_end(job, monkeypatch):
    def command_after_restart(_):
        connection.connection.close()
        return [sys.executable, "-c", "exit(3)"]

    monkeypatch.setattr(running, "command_of", command_after_restart)
    running.run_job(job.pk, [LocalDevice("here")], threading.Event())
    assert "exit status 3" in fresh(job).error


def test_a_killed_subprocess_is_queued_again(run):
    job = run("import os; os.kill(os.getpid(), 9)")
    assert (job.state, job.crashes) == ("queued", 1)


def test_no_child_of_a_job_outlives_it(run):
    job = run("import subprocess; print(subprocess.Popen(['sleep', '600']).pid); exit(1)")
    until(lambda: not psutil.pid_exists(int(job.log)) or not is_alive(psutil.Process(int(job.log))), 30)


def test_a_job_cancelled_as_it_finishes_leaves_no_model_and_keeps_its_work(job, run, monkeypatch, settings):
    models = set(settings.MEDIA_ROOT.glob("models/*"))
    (job.folder / "model").mkdir(parents=True)
    for name, content in model_files().items():
        (job.folder / "model" / name).write_bytes(content)
    finish = running.Attempt.finish
    monkeypatch.setattr(running.Attempt, "finish", lambda attempt: (cancel_job(job), finish(attempt)))
    assert (run("").state, job.project.trained_models.count()) == ("cancelled", 0)
    assert (job.folder / "model" / "model.json").exists()
    assert set(settings.MEDIA_ROOT.glob("models/*")) == models


def test_a_discriminator_that_a_job_trained_on_the_way_is_listed_and_the_next_job_builds_on_it(job, run):
    job.project.jobs.update(recipe="plato")
    for folder, description in [("model", {**TOPIC, "recipe": "plato"}), ("model/topic", TOPIC)]:
        (job.folder / folder).mkdir(parents=True)
        for name, content in model_files(description).items():
            (job.folder / folder / name).write_bytes(content)
    following = queue_training(job.project, "plato", "tiny", {})
    base = run("").builds_on
    running.run_job(following.pk, [LocalDevice("here")], threading.Event())
    assert (base.name, fresh(following).builds_on) == (f"{job.project.slug}-topic-{job.pk}", base)
    assert {path.name: path.read_bytes() for path in base.folder.iterdir()} == model_files(TOPIC)
    assert base.size == sum(map(len, model_files(TOPIC).values()))


def test_a_folder_that_cannot_be_written_fails_the_job_with_the_cause(job, run):
    job.folder.parent.mkdir(parents=True, exist_ok=True)
    job.folder.touch()
    assert "could not be read or written" in run("").error


def test_the_tail_of_a_log_is_whole_lines_that_the_database_accepts(tmp_path):
    (tmp_path / "log").write_bytes("日本語の行\n".encode() * LOG_TAIL_BYTES + b"\xff\0end")
    lines = read_tail(tmp_path / "log").splitlines()
    assert (set(lines[:-1]), lines[-1]) == ({"日本語の行"}, "\ufffdend")
    assert len(lines) < LOG_TAIL_BYTES / 10
