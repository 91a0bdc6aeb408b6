"""Outside endpoints' keys, encrypted under the secret key. The database alone, or a dump of it, gives none away."""

import base64
from typing import TYPE_CHECKING

from django.utils.crypto import salted_hmac

from crowd.chat.models import Endpoint
from dialoguegraph.errors import Refused

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


def seal_key(endpoint: Endpoint, key: str) -> None:
    endpoint.sealed_key = _cipher(endpoint).encrypt(key.encode()).decode() if key else ""


def key_of(endpoint: Endpoint) -> str:
    from cryptography.fernet import InvalidToken

    try:
        return _cipher(endpoint).decrypt(endpoint.sealed_key).decode() if endpoint.sealed_key else ""
    except InvalidToken:
        raise Refused(
            f"The key of the outside endpoint {endpoint.name} was stored under another SECRET_KEY. "
            "The owner must add the endpoint again."
        ) from None


def _cipher(endpoint: Endpoint) -> "Fernet":
    from cryptography.fernet import Fernet

    # It depends on the address, so whoever can write to the database cannot have the key sent elsewhere.
    return Fernet(base64.urlsafe_b64encode(salted_hmac("endpoint key", endpoint.url, algorithm="sha256").digest()))
