"""Clearing away the files that nobody came back for. Every worker does so, and every `serve` has a worker."""

from django.db import connection

from crowd.errands.errand import discard_old_errands
from crowd.imports.uploads import discard_old_uploads
from crowd.storage.copies import trim_copies

TIDY_SECONDS = 300


def tidy() -> None:
    trim_copies()
    discard_old_errands()
    connection.close()
    discard_old_uploads()
