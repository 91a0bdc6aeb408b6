"""gunicorn's settings: `gunicorn -c python:crowd.hosting.gunicorn`."""

import gc
import os

from gunicorn.arbiter import Arbiter

from crowd.hosting.balance import Worker, shared_counts

wsgi_app = "crowd.wsgi"
preload_app = True
# A threaded process stays responsive while one thread sends a long download, so no timeout cuts that short.
worker_class = "crowd.hosting.balance.Worker"
# One more than the cores, so that they stay busy while one process waits.
workers = int(os.environ.get("WEB_CONCURRENCY") or min((os.cpu_count() or 1) + 1, 8))
threads = 8
worker_connections = 2000
# Longer than a proxy keeps an idle connection, so that it never sends a request into one that is closing.
keepalive = 130
graceful_timeout = 10
control_socket_disable = True
loglevel = "warning"
# Arrow's own allocator gives back only part of what an export has used.
raw_env = ["ARROW_DEFAULT_MEMORY_POOL=system"]
_connections = shared_counts(workers)


def pre_fork(arbiter: Arbiter, worker: Worker) -> None:
    worker.join(_connections, arbiter.WORKERS.values())


def when_ready(arbiter: Arbiter) -> None:
    # Keeps the collector off the loaded code: no long pauses, and the forked processes go on sharing its memory.
    gc.freeze()
    # A request makes thousands of objects that die with it, and by default every 700 set off a collection.
    gc.set_threshold(20_000, 5, 5)
