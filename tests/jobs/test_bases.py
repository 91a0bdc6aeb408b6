import pytest

from crowd.jobs.catalogue import delete_model, move_threshold
from crowd.jobs.queueing import cancel_job, delete_job, queue_training
from dialoguegraph.errors import Refused
from tests.factories import grow, make_project
from tests.jobs.samples import ACTS, TOPIC, make_model


def test_generator_builds_on_the_latest_model_that_suits_its_preset(project):
    for name, preset in (("old", "cpu"), ("good", "gpu"), ("trial", "tiny")):
        make_model(project, {**ACTS, "preset": preset}, name=name)
    make_model(make_project(), {**ACTS, "preset": "paper"}, name="foreign")
    jobs = [queue_training(project, "dagm", preset, {}) for preset in ("tiny", "cpu", "paper")]
    assert [job.builds_on and job.builds_on.name for job in jobs] == ["trial", "good", None]
    assert queue_training(project, "dagm", "cpu", {}, builds_on="old").builds_on.name == "old"
    assert queue_training(project, "dagm", "cpu", {}, builds_on="new").builds_on is None
    assert queue_training(project, "dagm", "cpu", {"acts": "off"}).builds_on is None
    with pytest.raises(Refused, match="no model called 'foreign'"):
        queue_training(project, "dagm", "cpu", {}, builds_on="foreign")
    with pytest.raises(Refused, match="builds on a model of the recipe topic"):
        queue_training(project, "plato", "cpu", {}, builds_on="old")


def test_moved_threshold_goes_with_the_discriminator_which_stays_while_a_job_needs_it(project):
    move_threshold(model := make_model(project, TOPIC), 0.4)
    job = cancel_job(queue_training(project, "plato", "tiny", {}))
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
