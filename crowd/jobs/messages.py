"""Talking to the broker. Celery is imported only here and on demand, as most web processes never need it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from crowd.jobs.models import Queue

RUN_JOB = "run_job"
PATIENCE = {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 2}


class BrokerDown(Exception):
    pass


@contextmanager
def broker_connection() -> Iterator[Any]:
    from kombu.exceptions import OperationalError

    from crowd.celery import app

    with app.connection_for_write(transport_options=PATIENCE) as connection:
        try:
            connection.connect()
            yield connection
        except (OperationalError, *connection.connection_errors, *connection.channel_errors) as error:
            raise BrokerDown(error) from error


def broker_answers() -> bool:
    try:
        with broker_connection():
            return True
    except BrokerDown:
        return False


def send_job(job_id: int, queue: Queue) -> bool:
    """Ask a worker to look at a job. A message that is lost only delays it until a worker's next sweep."""
    from crowd.celery import app

    try:
        with broker_connection() as connection:
            app.send_task(RUN_JOB, [job_id], queue=queue.value, connection=connection, ignore_result=True)
    except BrokerDown:
        return False
    return True
