"""The database and the broker as the rest of the product sees them, whether embedded or outside."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from django.conf import settings
from django.db import connections

from crowd.hosting.home import Home
from crowd.hosting.schema import update_schema
from crowd.storage.pairing import requiring_own_storage


@contextmanager
def using_database() -> Iterator[None]:
    """Within this block the database is up, and has the current tables."""
    Home(settings.HOME).prepare()
    with running_database():
        with nullcontext() if settings.EMBEDDED_DATABASE else requiring_own_storage():
            update_schema()
        yield


@contextmanager
def running_database() -> Iterator[None]:
    with settings.EMBEDDED_DATABASE.running() if settings.EMBEDDED_DATABASE else nullcontext():
        try:
            yield
        finally:
            connections.close_all()


def using_broker() -> AbstractContextManager[None]:
    return settings.EMBEDDED_BROKER.running() if settings.EMBEDDED_BROKER else nullcontext()
