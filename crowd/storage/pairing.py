"""One database goes with one storage. A machine with another would put models where no other machine finds them."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import transaction

from crowd.backups.tables import project_slugs, query
from crowd.hosting.schema import MIGRATION_LOCK
from crowd.storage.files import bucket, is_shared
from crowd.storage.models import SharedStorage
from crowd.storage.secret import KEY_FILE, offer_key
from dialoguegraph.errors import Refused

HOW_TO_MOVE = "To move the files, run backup FILE with the old setting and restore FILE --replace with the new."


@contextmanager
def requiring_own_storage() -> Iterator[None]:
    """Refuse any storage but the database's, around the block that makes or upgrades the tables.

    The refusal comes first, so that the backup before an upgrade has all the files. A new database takes the first
    storage that it meets, once it has the table to record it in.
    """
    _refuse_other(own := _recorded())
    yield
    if is_shared() and not own:
        _pair()


def is_foreign_storage() -> bool:
    """Whether the storage holds files that this database is not known to own."""
    return is_shared() and _recorded() != str(settings.STORAGE) and bool(set(bucket().list_files()) - {KEY_FILE})


def record_storage() -> None:
    if is_shared():
        SharedStorage.objects.get_or_create(address=str(settings.STORAGE))


def _recorded() -> str:
    if not query("SELECT to_regclass(%s)", SharedStorage._meta.db_table)[0][0]:
        return ""
    return SharedStorage.objects.values_list("address", flat=True).first() or ""


def _refuse_other(own: str) -> None:
    if own and own != str(settings.STORAGE or ""):
        raise Refused(f"This database keeps its files in {own}, so STORAGE_URL must name that. {HOW_TO_MOVE}")


@transaction.atomic
def _pair() -> None:
    # Machines that start together take turns, so all get one key.
    query("SELECT pg_advisory_xact_lock(%s)", MIGRATION_LOCK)
    _refuse_other(own := _recorded())
    if not own:
        if project_slugs():
            raise Refused(f"This database keeps its files in a data folder, not in STORAGE_URL. {HOW_TO_MOVE}")
        if is_foreign_storage():
            raise Refused(
                f"{settings.STORAGE} already holds files, and this database is new. Name an empty bucket or folder in "
                "STORAGE_URL, or restore one of the backups that backup --list shows."
            )
        offer_key()
        record_storage()
