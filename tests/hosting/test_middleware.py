import json
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from django.conf import settings
from django.db import DataError, connection
from django.test.client import MULTIPART_CONTENT

from benchmarks.installation import throwaway_installation
from tests.factories import signed_in


@pytest.mark.parametrize("path", ["/healthz", "/no-such-page"])
def test_every_reply_forbids_inline_code_other_hosts_and_framing(client, db, path):
    headers = client.get(path).headers
    policy = dict(rule.split(" ", 1) for rule in headers["Content-Security-Policy"].split("; "))
    assert (policy["default-src"], policy["frame-ancestors"]) == ("'self'", "'none'")
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["Referrer-Policy"] == "same-origin"


@pytest.mark.parametrize(
    ("is_admin", "path", "content_type", "limit"),
    [
        (True, "/none", "application/json", settings.DATA_UPLOAD_MAX_MEMORY_SIZE),
        (True, "/none", MULTIPART_CONTENT, settings.MAX_UPLOAD_BYTES),
        (False, "/none", MULTIPART_CONTENT, settings.DATA_UPLOAD_MAX_MEMORY_SIZE),
        (False, "/api/v1/none", "application/json", settings.DATA_UPLOAD_MAX_MEMORY_SIZE),
        (False, "/api/v1/none", MULTIPART_CONTENT, settings.MAX_UPLOAD_BYTES),
    ],
)
def test_body_past_the_limit_is_refused_unread(client, db, is_admin, path, content_type, limit):
    if is_admin:
        signed_in(client)
    replies = [client.generic("POST", path, b"{}", content_type, CONTENT_LENGTH=str(n)) for n in (limit, limit + 1)]
    assert [reply.status_code for reply in replies] == [404, 413]
    assert f"limit of {limit // 2**20} MB" in replies[1].text


def test_request_that_loses_the_database_is_told_to_try_again(client, transactional_db):
    def hang_up(execute, sql, *arguments):
        return execute("SELECT pg_terminate_backend(pg_backend_pid())", *arguments)

    with connection.execute_wrapper(hang_up):
        reply = client.get("/healthz")
    connection.close()
    assert (reply.status_code, reply.headers["Retry-After"]) == (503, "2")
    assert client.get("/healthz").status_code == 200


def test_other_database_errors_are_not_taken_for_an_outage(client, db):
    def mistake(execute, sql, *arguments):
        return execute("SELECT 1 / 0", *arguments)

    with connection.execute_wrapper(mistake), pytest.raises(DataError):
        client.get("/healthz")


@pytest.mark.parametrize("path", ["/join/secret", "/enter/secret", "/sign-in/secret", "/join/secret/mistyped"])
def test_page_whose_address_is_a_secret_tells_no_referrer(client, db, path):
    assert client.get(path).headers["Referrer-Policy"] == "strict-origin"


def test_https_installation_passes_the_deployment_check():
    with throwaway_installation(PUBLIC_URL="https://talk.example", DJANGO_ALLOW_ASYNC_UNSAFE="") as installation:
        assert "no issues (1 silenced)" in installation.run("check", "--deploy", "--fail-level=WARNING").stdout


def test_http_is_sent_to_https_only_on_the_proxys_word(client, db, settings):
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    settings.SECURE_SSL_REDIRECT, settings.SECURE_SSL_HOST = True, "talk.example"
    replies = [client.get("/sign-in", headers=told) for told in ({}, {"X-Forwarded-Proto": "http"})]
    assert [reply.headers.get("Location") for reply in replies] == [None, "https://talk.example/sign-in"]


def test_refused_request_is_logged_without_its_token(installation):
    request = Request(f"{installation.url}/join/0123456789abcdef", data=b"", headers={"Origin": "http://a.example"})
    with pytest.raises(HTTPError, match="403"):
        urlopen(request)
    lines = [json.loads(line) for line in installation.log.splitlines()]
    assert any(line["message"].endswith("/join/[hidden]") for line in lines)
    assert "0123456789abcdef" not in installation.log


def test_unknown_host_is_refused_with_the_remedy(client):
    reply = client.get("/healthz", headers={"Host": "elsewhere.example"})
    assert (reply.status_code, reply.text) == (400, "To serve this address, start with PUBLIC_URL set to it.")
