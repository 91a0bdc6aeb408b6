"""The web server's threads. One that must wait for a model gives its place to a new one, so that work goes on."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from functools import partial
from queue import SimpleQueue
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from gunicorn.workers.gthread import ThreadWorker

from dialoguegraph.errors import Unavailable

# In each web process.
MOST_WAITING = 64

_waiting = threading.BoundedSemaphore(MOST_WAITING)
_thread = threading.local()


class Pool(Executor):
    def __init__(self, size: int) -> None:
        self.calls: SimpleQueue[tuple[Future[Any], Callable[[], Any]]] = SimpleQueue()
        for _ in range(size):
            self.add_thread()

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self.calls.put((future, partial(function, *args, **kwargs)))
        return future

    def add_thread(self, database: BaseDatabaseWrapper | None = None) -> None:
        threading.Thread(target=self._work, args=[database], daemon=True).start()

    def _work(self, database: BaseDatabaseWrapper | None) -> None:
        if database:
            connections[DEFAULT_DB_ALIAS] = database
        _thread.pool = self
        while _thread.pool:
            future, call = self.calls.get()
            try:
                future.set_result(call())
            except BaseException as error:
                future.set_exception(error)
        connections.close_all()


class Worker(ThreadWorker):
    def get_thread_pool(self) -> Pool:
        return Pool(self.cfg.threads)


@contextmanager
def standing_aside() -> Iterator[None]:
    """Wait in this block without holding one of the web server's threads or database connections."""
    if not _waiting.acquire(blocking=False):
        raise Unavailable("The models are busy. Try again in a moment.")
    try:
        if pool := getattr(_thread, "pool", None):
            pool.add_thread(_give_up_database())
            # This thread now ends with its request.
            _thread.pool = None
        yield
    finally:
        _waiting.release()


def _give_up_database() -> BaseDatabaseWrapper | None:
    """The successor gets the connection, with its prepared statements. This thread opens another if it needs one."""
    database = connections[DEFAULT_DB_ALIAS]
    if database.in_atomic_block:
        return None
    database.inc_thread_sharing()
    del connections[DEFAULT_DB_ALIAS]
    return database
