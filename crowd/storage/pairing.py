"""One database goes with one storage. A machine with another would put models where no other machine finds them."""

from django.conf import settings
from django.db import transaction

from crowd.backups.tables import project_slugs, query
from crowd.hosting.schema import MIGRATION_LOCK
from crowd.storage.files import bucket, is_shared
from crowd.storage.models import SharedStorage
from crowd.storage.secret import KEY_FILE, offer_key
from dialoguegraph.errors import Refused

HOW_TO_MOVE = "To move the files, run backup FILE with the old setting and restore FILE --replace with the new."


def require_own_storage() -> None:
    """Refuse to go on with any storage but the database's. A new database takes the first that it meets."""
    if is_shared() and not _recorded():
        _pair()
    refuse_other_storage()


def refuse_other_storage() -> None:
    """This works before the tables are made or upgraded, so that the backup before an upgrade has all the files."""
    if (own := _recorded()) and own != str(settings.STORAGE or ""):
        raise Refused(f"This database keeps its files in {own}, so STORAGE_URL must name that. {HOW_TO_MOVE}")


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


@transaction.atomic
def _pair() -> None:
    # Machines that start together take turns, so all get one key.
    query("SELECT pg_advisory_xact_lock(%s)", MIGRATION_LOCK)
    if not _recorded():
        if project_slugs():
            raise Refused(f"This database keeps its files in a data folder, not in STORAGE_URL. {HOW_TO_MOVE}")
        if is_foreign_storage():
            raise Refused(
                f"{settings.STORAGE} already holds files, and this database is new. Name an empty bucket or folder in "
                "STORAGE_URL, or restore one of the backups that backup --list shows."
            )
        offer_key()
        record_storage()
