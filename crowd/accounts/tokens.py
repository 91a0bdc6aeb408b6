"""Secrets that stand for a person. Only their digests are stored."""

import hashlib
import secrets


def new_token() -> str:
    return secrets.token_hex(20)


def digest(token: str) -> str:
    """A token is 160 random bits, so a fast hash is as safe as a slow one."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def new_pseudonym() -> str:
    return f"w-{secrets.token_hex(5)}"
