from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from crowd.jobs.attempts import KEEPS_DYING, claim_job, end_jobs, own_row, requeue_crashed, silent_jobs
from crowd.jobs.models import Job
from crowd.jobs.queueing import cancel_job, resume_job
from tests.factories import make_project
from tests.jobs.samples import fall_silent, fresh, make_job


def claim_at_once(claims):
    def claim(arguments):
        try:
            return claim_job(*arguments)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(claims)) as pool:
        return [job for job in pool.map(claim, claims) if job]


def test_one_of_many_devices_gets_a_job(transactional_db):
    job = make_job(make_project())
    [claimed] = claim_at_once([(job.pk, f"GPU {number}") for number in range(8)])
    assert (claimed.attempt, claimed.state) == (1, "running")


def test_a_device_gets_one_of_many_jobs(transactional_db):
    project = make_project()
    assert len(claim_at_once([(make_job(project).pk, "GPU 0") for _ in range(8)])) == 1
    assert Job.objects.filter(state="queued", attempt=0).count() == 7


def test_only_a_silent_job_is_queued_again(project):
    silent, alive = (claim_job(make_job(project).pk, device) for device in ("a", "b"))
    fall_silent(silent)
    requeue_crashed(silent_jobs())
    assert [fresh(job).state for job in (silent, alive)] == ["queued", "running"]


def test_an_attempt_that_was_taken_for_dead_can_no_longer_write(project):
    first = claim_job(make_job(project).pk, "a")
    requeue_crashed(own_row(first))
    second = claim_job(first.pk, "b")
    assert end_jobs(own_row(first), Job.State.DONE) == 0
    assert own_row(second).exists()


def test_an_attempt_stays_cancelled_when_the_job_is_resumed_at_once(project):
    first = claim_job(make_job(project).pk, "a")
    resume_job(cancel_job(fresh(first)))
    claim_job(first.pk, "b")
    assert not own_row(first).exists()


def test_a_job_that_keeps_dying_fails_and_can_be_resumed(project):
    job, states = make_job(project), []
    for _ in range(3):
        requeue_crashed(own_row(claim_job(job.pk, "a")))
        states.append(fresh(job).state)
    assert (states, fresh(job).error) == (["queued", "queued", "failed"], KEEPS_DYING)
    assert (resume_job(job).state, job.crashes, job.error) == ("queued", 0, "")
