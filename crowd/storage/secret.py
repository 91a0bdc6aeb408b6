"""The secret key, in the data folder or the shared storage. It stays out of the database, whose links it signs."""

import io
import os
from contextlib import suppress

from django.conf import settings

from crowd.hosting.home import Home
from crowd.storage.files import bucket, is_shared
from dialoguegraph.errors import Refused

KEY_FILE = "secret-key"


def read_key() -> str:
    if not is_shared():
        return Home(settings.HOME).secret_key()
    try:
        return bucket().read(KEY_FILE).decode()
    except FileNotFoundError:
        raise Refused(f"{settings.STORAGE} has no {KEY_FILE}. Check STORAGE_URL, or restore a backup.") from None


def pass_on_key() -> None:
    """Give the stored key to the processes that this one starts, so that people can work while the storage is down."""
    if is_shared():
        os.environ["SECRET_KEY"] = str(settings.SECRET_KEY)


def offer_key() -> None:
    """A storage that has no key gets this data folder's."""
    if is_shared() and not bucket().list_files(KEY_FILE):
        bucket().upload(KEY_FILE, io.BytesIO(Home(settings.HOME).secret_key().encode()))


def replace_key(secret: str) -> None:
    """The key that was there is set aside, in case it signs links for some other database."""
    if not is_shared():
        Home(settings.HOME).replace_secret_key(secret)
        return
    with suppress(FileNotFoundError):
        if (earlier := bucket().read(KEY_FILE)) != secret.encode():
            bucket().upload(f"earlier-{KEY_FILE}", io.BytesIO(earlier))
    bucket().upload(KEY_FILE, io.BytesIO(secret.encode()))
