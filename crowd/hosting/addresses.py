"""Reading the addresses that an installation is given."""

from typing import Any
from urllib.parse import urlsplit

from psycopg2 import ProgrammingError
from psycopg2.extensions import parse_dsn

from dialoguegraph.errors import Refused

# What our connections are called in PostgreSQL's list of them.
APPLICATION = "dialoguegraph"
DEFAULT_PORTS = {"http": 80, "https": 443}
LIBPQ_KEYWORDS = {"NAME": "dbname", "USER": "user", "PASSWORD": "password", "HOST": "host", "PORT": "port"}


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


def database_settings(url: str) -> dict[str, Any]:
    refusal = Refused("DATABASE_URL must name a PostgreSQL database, as in postgres://user:password@host/name.")
    try:
        options = parse_dsn(url)
    except ProgrammingError:
        raise refusal from None  # Its message quotes the password.
    if "dbname" not in options or not options.get("port", "0").isdecimal():
        raise refusal
    named = {name: options.pop(keyword, "") for name, keyword in LIBPQ_KEYWORDS.items()}
    options = {"connect_timeout": 10, **options, "application_name": APPLICATION}
    return {"ENGINE": "django.db.backends.postgresql", **named, "OPTIONS": options}


def outside_broker(url: str) -> str:
    if not url.startswith(("redis://", "rediss://", "redis+socket://")):
        raise Refused("BROKER_URL must name a Valkey or Redis server, as in redis://:password@host:6379/0.")
    # Left to itself, Celery would accept any certificate.
    if url.startswith("rediss://") and "ssl_cert_reqs=" not in url:
        return f"{url}{'&' if '?' in url else '?'}ssl_cert_reqs=required&ssl_check_hostname=true"
    return url
