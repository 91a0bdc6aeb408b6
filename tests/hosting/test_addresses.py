import ssl

import pytest
from kombu import Connection

from crowd.hosting.addresses import database_settings, outside_broker, parse_public_url
from dialoguegraph.errors import Refused


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("https://Talk.Example.org/", ("https://talk.example.org", "talk.example.org")),
        (" https://example.org:443\n", ("https://example.org", "example.org")),
        ("http://192.0.2.7:8080", ("http://192.0.2.7:8080", "192.0.2.7")),
        ("http://[::1]:8000", ("http://[::1]:8000", "[::1]")),
        ("https://対話.example", ("https://xn--hetw49h.example", "xn--hetw49h.example")),
    ],
)
def test_public_url_is_spelled_as_browsers_send_it(text, expected):
    assert parse_public_url(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "example.org",
        "ftp://example.org",
        "https://",
        "https://example.org/app",
        "https://a:b@example.org",
        "http://a:b",
    ],
)
def test_public_url_that_is_not_an_origin_is_refused(text):
    with pytest.raises(Refused, match="PUBLIC_URL must look like"):
        parse_public_url(text)


@pytest.mark.parametrize("url", ["sqlite:///data.db", "postgres://me:hunter2@localhost", "postgres://me:hunter2@a:b/c"])
def test_unusable_database_url_is_refused_without_its_password(url):
    with pytest.raises(Refused, match="DATABASE_URL must name") as refusal:
        database_settings(url)
    assert "hunter2" not in str(refusal.value)


def test_broker_that_is_not_redis_is_refused():
    with pytest.raises(Refused, match="BROKER_URL must name"):
        outside_broker("amqp://localhost")


def test_database_url_is_read_as_psql_reads_it():
    assert database_settings("postgresql://me:p%40ss@db.example:6432/talk?sslmode=require") == {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": "talk",
        "USER": "me",
        "PASSWORD": "p@ss",
        "HOST": "db.example",
        "PORT": "6432",
        "OPTIONS": {"connect_timeout": 10, "sslmode": "require", "application_name": "dialoguegraph"},
    }


def test_an_encrypted_broker_has_its_certificate_checked():
    checks = Connection(outside_broker("rediss://:password@127.0.0.1/0")).ssl
    assert checks == {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
