import sys
from datetime import timedelta

import orjson
from django.db.models.functions import Now

from crowd.jobs import devices
from crowd.jobs.attempts import claim_job
from crowd.jobs.devices import LocalDevice
from crowd.jobs.messages import broker_connection
from crowd.jobs.models import Device, Queue
from crowd.jobs.queueing import cancel_job, queue_training, resume_job
from crowd.jobs.routing import NO_BROKER, NO_GPU, NO_WORKER, obstacle_of, place_of, queue_of
from crowd.jobs.worker import sweep
from tests.factories import make_project
from tests.jobs.samples import fall_silent, fresh, make_job, offer


def take_messages(queue):
    """Empty a queue of the real broker, and return the numbers of its jobs."""
    with broker_connection() as connection:
        messages = iter(lambda: connection.default_channel.basic_get(queue, no_ack=True), None)
        return [orjson.loads(message.body)[0][0] for message in messages]


def test_a_job_is_sent_after_the_commit_to_a_gpu_if_there_is_one(project, broker, django_capture_on_commit_callbacks):
    offer(Queue.CPU)
    with django_capture_on_commit_callbacks(execute=True):
        first = queue_training(project, "acts", "tiny", {})
        assert take_messages("cpu") == []
    offer(Queue.GPU)
    with django_capture_on_commit_callbacks(execute=True):
        second = queue_training(project, "acts", "tiny", {})
    assert (take_messages("cpu"), take_messages("gpu")) == ([first.pk], [second.pk])


def test_a_job_goes_back_to_the_cpu_when_the_gpu_worker_falls_silent(project):
    job = make_job(project)
    offer(Queue.GPU)
    assert queue_of(job) == "gpu"
    Device.objects.update(seen_at=Now() - timedelta(minutes=1))
    assert queue_of(job) == "cpu"


def test_the_sweeper_sends_the_oldest_forgotten_jobs_that_fit_its_idle_devices(project, broker):
    needs_gpu, running, first, second = make_job(project, preset="gpu"), *(make_job(project) for _ in range(3))
    claim_job(running.pk, "a")
    sweep([LocalDevice("a"), LocalDevice("b")], Queue.CPU)
    assert take_messages("cpu") == [first.pk]
    fall_silent(running)
    sweep([LocalDevice("a"), LocalDevice("b")], Queue.CPU)
    assert take_messages("cpu") == [running.pk, first.pk]
    assert [place_of(fresh(job)) for job in (needs_gpu, running, first, second)] == [1, 1, 2, 3]


def test_a_worker_that_lost_the_broker_offers_nothing(db):
    devices.offer_devices([LocalDevice("a")], Queue.CPU)
    sweep([LocalDevice("a")], Queue.CPU)
    assert not Device.objects.exists()


def test_the_queue_spans_projects_and_a_resumed_job_goes_to_its_back(project):
    jobs = [make_job(project), make_job(make_project()), make_job(project)]
    cancel_job(jobs[0])
    assert [place_of(job) for job in jobs] == [None, 1, 2]
    resume_job(jobs[0])
    assert [place_of(job) for job in jobs] == [3, 1, 2]


def test_each_obstacle_is_told_apart(project, request):
    job, needs_gpu = make_job(project), make_job(project, preset="gpu")
    assert obstacle_of(job) == NO_BROKER
    request.getfixturevalue("broker")
    assert obstacle_of(job) == NO_WORKER
    assert obstacle_of(claim_job(job.pk, "a")) is None
    fall_silent(job)
    assert obstacle_of(fresh(job)) == NO_WORKER
    offer(Queue.CPU)
    assert (obstacle_of(fresh(job)), obstacle_of(needs_gpu)) == (None, NO_GPU)
    offer(Queue.GPU)
    assert obstacle_of(needs_gpu) is None


def test_each_visible_card_is_a_device(monkeypatch):
    monkeypatch.setattr(devices.shutil, "which", lambda _: sys.executable)
    monkeypatch.setattr(devices, "LIST_CARDS", "print('Card one'); print('Card two')")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,5")
    assert devices.local_cards("lab") == [
        LocalDevice("GPU 2 of lab (Card one)", "2"),
        LocalDevice("GPU 5 of lab (Card two)", "5"),
    ]
