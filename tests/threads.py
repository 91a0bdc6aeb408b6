import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.db import connection, transaction


def at_once(calls):
    """Run each call on a connection of its own, all starting together, and return their results."""
    start = Barrier(len(calls))

    def run(call):
        try:
            connection.ensure_connection()
            start.wait()
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def overlap(begin, other, finish=lambda: None):
    """Between `begin` and `finish`, which share a transaction, run `other` until it ends or waits for a lock.

    Returns whether it had to wait.
    """
    with ThreadPoolExecutor(1) as pool:
        with transaction.atomic():
            begin()
            running = pool.submit(at_once, [other])
            while not running.done() and not _someone_waits():
                time.sleep(0.01)
            waited = not running.done()
            finish()
        running.result()
    return waited


def _someone_waits():
    with connection.cursor() as cursor:
        cursor.execute("SELECT EXISTS (SELECT FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid)))")
        return cursor.fetchone()[0]
