import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import connection

log = logging.getLogger(__name__)


@contextmanager
def repeating(action: Callable[[], object], seconds: float) -> Iterator[None]:
    """Call `action` at once and then every so often, in a thread, for as long as this block lasts."""
    over = threading.Event()

    def repeat() -> None:
        while not over.is_set():
            try:
                action()
            except Exception as error:
                # Usually the database is restarting. A new connection is tried at the next turn.
                log.warning("Will try again after this error: %r", error)
                connection.close()
            over.wait(seconds)
        connection.close()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()
