"""A job that moves between machines, with short scripts in the place of training."""

import sys
import threading

import pytest

from crowd.jobs import running
from crowd.jobs.attempts import claim_job
from crowd.jobs.checkpoints import load_checkpoints, read_log, save_checkpoints
from crowd.jobs.devices import LocalDevice
from crowd.jobs.queueing import delete_job
from crowd.storage.files import delete_all, fetch
from tests.factories import make_project
from tests.jobs.samples import fresh, make_job, model_files

STEP = """
import os, pathlib
os.chdir({folder!r})
path = pathlib.Path("checkpoints/steps")
path.parent.mkdir(exist_ok=True)
step = int(path.read_text() if path.exists() else 0) + 1
path.write_text(str(step))
print(step)
if step < 3:
    exit(1)
os.mkdir("model")
for name, content in {files!r}.items():
    pathlib.Path("model", name).write_bytes(content)
"""


@pytest.fixture
def attempt(db, site):
    """Claims one job on a machine, and returns it once its folder is ready."""
    job = make_job(make_project())

    def begin(machine):
        site.go_to(machine)
        job.project.jobs.update(state="queued")
        claimed = claim_job(job.pk, machine)
        claimed.folder.mkdir(parents=True, exist_ok=True)
        load_checkpoints(claimed)
        return claimed

    return begin


def test_a_job_goes_on_from_the_latest_work_wherever_it_runs_and_leaves_only_its_model_and_log(
    transactional_db, site, monkeypatch
):
    job = make_job(make_project())

    def script(job):
        return [sys.executable, "-c", STEP.format(folder=str(job.folder), files=model_files())]

    monkeypatch.setattr(running, "command_of", script)
    logs = []
    for machine in ("one", "two", "one"):
        site.go_to(machine)
        job.project.jobs.update(state="queued")
        running.run_job(job.pk, [LocalDevice(machine)], threading.Event())
        site.go_to("web")
        logs.append(read_log(fresh(job)))
    job = fresh(job)
    assert (job.state, logs) == ("done", [b"1\n", b"1\n2\n", b"1\n2\n3\n"])
    assert {path.name: path.read_bytes() for path in fetch(job.model.folder).iterdir()} == model_files()
    assert (site.stored("checkpoints"), site.stored("jobs")) == ([], ["events.jsonl", "log.txt"])
    delete_job(job)
    assert site.stored("jobs") == []


def test_a_worker_that_was_taken_for_dead_cannot_replace_the_checkpoint(attempt, site):
    first = attempt("one")
    for name in ("stage", "half.draft"):
        (first.folder / name).write_text("saved")
    save_checkpoints(first)
    attempt("two")
    site.go_to("one")
    (first.folder / "stage").write_text("late")
    save_checkpoints(first)
    assert {path.name: path.read_text() for path in attempt("three").folder.glob("[!.]*")} == {"stage": "saved"}
    assert len(site.stored("checkpoints")) == 1


def test_work_that_could_not_be_stored_is_used_where_it_is_and_lost_checkpoints_mean_a_new_start(attempt, site):
    job = attempt("one")
    (job.folder / "stage").write_text("saved")
    save_checkpoints(job)
    site.use(site.url.replace(site.s3.secret, "wrong"))
    (job.folder / "stage").write_text("later")
    save_checkpoints(job)
    assert (attempt("one").folder / "stage").read_text() == "later"
    site.use(site.url)
    delete_all("checkpoints")
    assert list(attempt("two").folder.glob("[!.]*")) == []
