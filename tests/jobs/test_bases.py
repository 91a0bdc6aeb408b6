import sys
import threading

import pytest

from crowd.jobs import running
from crowd.jobs.catalogue import delete_model, move_threshold
from crowd.jobs.devices import LocalDevice
from crowd.jobs.queueing import delete_job, queue_training, resume_job
from dialoguegraph.errors import Refused
from tests.factories import grow, make_project
from tests.jobs.samples import ACTS, TOPIC, fresh, make_model


@pytest.fixture
def start(transactional_db, monkeypatch):
    """Runs one attempt, which logs the arguments that training would get and then fails."""
    command_of, script = running.command_of, "import sys; print(*sys.argv[1:]); exit(1)"
    monkeypatch.setattr(running, "command_of", lambda job: [sys.executable, "-c", script, *command_of(job)])

    def attempt(job):
        running.run_job(job.pk, [LocalDevice("here")], threading.Event())
        return fresh(job)

    return attempt


def test_generator_builds_on_the_latest_model_that_suits_its_preset(project, start):
    for name, preset in (("old", "cpu"), ("good", "gpu"), ("trial", "tiny")):
        make_model(project, {**ACTS, "preset": preset}, name=name)
    make_model(make_project(), {**ACTS, "preset": "paper"}, name="foreign")
    jobs = [start(queue_training(project, "dagm", preset, {})) for preset in ("tiny", "cpu", "paper")]
    assert [job.builds_on and job.builds_on.name for job in jobs] == ["trial", "good", None]
    assert start(queue_training(project, "dagm", "cpu", {}, builds_on="old")).builds_on.name == "old"
    assert start(queue_training(project, "dagm", "cpu", {}, builds_on="new")).builds_on is None
    assert start(queue_training(project, "dagm", "cpu", {"acts": "off"})).builds_on is None
    with pytest.raises(Refused, match="no model called 'foreign'"):
        queue_training(project, "dagm", "cpu", {}, builds_on="foreign")
    with pytest.raises(Refused, match="builds on a model of the recipe topic"):
        queue_training(project, "plato", "cpu", {}, builds_on="old")


def test_a_waiting_job_takes_the_model_that_came_meanwhile_with_that_ones_threshold(project, start):
    move_threshold(make_model(project, TOPIC, "old"), 0.4)
    plain, moved, own = (queue_training(project, "plato", "tiny", each) for each in ({}, {}, {"threshold": 0.9}))
    later = make_model(project, TOPIC, "later")
    plain = start(plain)
    move_threshold(later, 0.7)
    jobs = [plain, start(moved), start(own)]
    assert [(job.builds_on, job.settings) for job in jobs] == [
        (later, {}),
        (later, {"threshold": 0.7}),
        (later, {"threshold": 0.9}),
    ]
    assert f"--with={later.folder} --preset=tiny --set=threshold=0.7" in jobs[1].log


def test_a_resumed_job_keeps_its_choice(project, start):
    alone = start(queue_training(project, "dagm", "tiny", {}))
    first = make_model(project)
    building = start(queue_training(project, "dagm", "tiny", {}))
    make_model(project)
    resumed = [start(resume_job(job)) for job in (alone, building)]
    assert [(job.attempt, job.builds_on) for job in resumed] == [(2, None), (2, first)]


@pytest.mark.parametrize("name", ["", "switch"])
def test_moved_threshold_goes_with_the_discriminator_which_stays_while_a_job_needs_it(project, start, name):
    move_threshold(model := make_model(project, TOPIC, "switch"), 0.4)
    job = start(queue_training(project, "plato", "tiny", {}, builds_on=name))
    assert job.settings == {"threshold": 0.4}
    with pytest.raises(Refused, match=f"Job {job.pk} builds on"):
        delete_model(model)
    delete_job(job)
    delete_model(model)


def test_dagm_needs_labels_or_a_classifier_and_its_baseline_neither(db):
    grow(project := make_project())
    with pytest.raises(Refused, match="learns from labels"):
        queue_training(project, "dagm", "tiny", {})
    assert queue_training(project, "dagm", "tiny", {"acts": "off"}).state == "queued"
    make_model(project)
    assert queue_training(project, "dagm", "tiny", {}).state == "queued"
