"""Reading the addresses that an installation is given."""

from typing import Any
from urllib.parse import urlsplit

import environ

from dialoguegraph.errors import Refused

DEFAULT_PORTS = {"http": 80, "https": 443}


def parse_public_url(text: str) -> tuple[str, str]:
    """The origin, spelled as browsers send it, and its host."""
    refusal = Refused(f"PUBLIC_URL must look like https://dialogues.example.org, with no path, not {text!r}.")
    try:
        url = urlsplit(text.strip())
        name, port = (url.hostname or "").encode("idna").decode(), url.port
    except ValueError as error:
        raise refusal from error
    if url.scheme not in DEFAULT_PORTS or not name or url.path.strip("/") or url.query or url.fragment or url.username:
        raise refusal
    host = f"[{name}]" if ":" in name else name
    return f"{url.scheme}://{host}" + ("" if port in (None, DEFAULT_PORTS[url.scheme]) else f":{port}"), host


def outside_database(url: str) -> dict[str, Any]:
    refusal = Refused("DATABASE_URL must name a PostgreSQL database, as in postgres://user:password@host/name.")
    if not url.startswith(("postgres://", "postgresql://")):
        raise refusal
    try:
        database = environ.Env.db_url_config(url)
    except ValueError as error:
        raise refusal from error
    if not database.get("NAME"):
        raise refusal
    return {**database, "OPTIONS": {"connect_timeout": 10, **database.get("OPTIONS", {})}}


def outside_broker(url: str) -> str:
    if not url.startswith(("redis://", "rediss://", "redis+socket://")):
        raise Refused("BROKER_URL must name a Valkey or Redis server, as in redis://:password@host:6379/0.")
    return url
