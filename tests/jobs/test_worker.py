"""A real broker, worker and training run."""

import psutil

from crowd.jobs.messages import send_job
from crowd.jobs.models import Device, Queue
from crowd.jobs.progress import progress_of, steps_taken
from crowd.jobs.queueing import cancel_job, queue_training, resume_job
from dialoguegraph.recipes import WEIGHTS_FILE, read_progress
from tests.jobs.samples import fall_silent, fresh, is_alive, until

SETTINGS = {"steps": 300, "patience": 0, "dropout": 0.1, "threads": 1, "batch_tokens": 64}


def ended(job):
    until(lambda: not fresh(job).is_active)
    return fresh(job)


def training_process(worker):
    """Waits for the worker's subprocess, and returns it."""
    return until(lambda: psutil.Process(worker.pid).children())[0]


def passed_a_checkpoint(job):
    return any(len(stage.validation_losses) > 1 for stage in read_progress(job.folder).stages.values())


def test_a_job_delivered_twice_trains_once_and_a_killed_one_ends_with_the_same_weights(corpus, start_worker):
    worker = start_worker()
    calm = queue_training(corpus, "acts", "tiny", SETTINGS)
    send_job(calm.pk, Queue.CPU)
    calm = ended(calm)
    send_job(calm.pk, Queue.CPU)

    killed = queue_training(corpus, "acts", "tiny", SETTINGS)
    until(lambda: passed_a_checkpoint(killed))
    process = training_process(worker)
    worker.kill()
    until(lambda: not is_alive(process), 10)
    assert steps_taken(read_progress(killed.folder)) < SETTINGS["steps"]
    fall_silent(killed)
    start_worker()
    killed = ended(killed)

    assert [(job.state, job.attempt) for job in (fresh(calm), killed)] == [("done", 1), ("done", 2)]
    assert corpus.trained_models.count() == 2
    assert (killed.model.folder / WEIGHTS_FILE).read_bytes() == (calm.model.folder / WEIGHTS_FILE).read_bytes()
    assert (killed.folder / "events.jsonl").read_text().count('"step":0,') == 1
    [calm_stage], [killed_stage] = progress_of(calm).stages.values(), progress_of(killed).stages.values()
    assert killed_stage.validation_losses == calm_stage.validation_losses


def test_cancelling_frees_the_device_and_stopping_the_worker_hands_its_job_back(corpus, start_worker):
    worker = start_worker("--queue", "gpu")
    first, second = (queue_training(corpus, "acts", "tiny", {"steps": 10**6, "patience": 0}) for _ in range(2))
    process = training_process(worker)
    assert [fresh(job).state for job in (first, second)] == ["running", "queued"]

    cancel_job(first)
    until(lambda: not is_alive(process) and fresh(second).state == "running", 15)
    resume_job(first)
    process = training_process(worker)
    worker.terminate()

    assert worker.wait(30) == 0
    assert not is_alive(process)
    assert [(fresh(job).state, fresh(job).crashes) for job in (first, second)] == [("queued", 0), ("queued", 0)]
    assert not Device.objects.exists()
