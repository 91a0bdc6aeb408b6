import logging

import pytest
from django.conf import settings
from django.db import OperationalError, connection
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from crowd.hosting.logs import TokenHidingFormatter


@pytest.mark.parametrize("path", ["/healthz", "/no-such-page"])
def test_every_reply_forbids_inline_code_other_hosts_and_framing(client, db, path):
    headers = client.get(path).headers
    policy = dict(rule.split(" ", 1) for rule in headers["Content-Security-Policy"].split("; "))
    assert (policy["default-src"], policy["frame-ancestors"]) == ("'self'", "'none'")
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["Referrer-Policy"] == "same-origin"


@pytest.mark.parametrize(
    ("content_type", "length", "refused"),
    [
        ("application/json", settings.DATA_UPLOAD_MAX_MEMORY_SIZE, False),
        ("application/json", settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1, True),
        ("multipart/form-data; boundary=x", settings.MAX_UPLOAD_BYTES, False),
        ("multipart/form-data; boundary=x", settings.MAX_UPLOAD_BYTES + 1, True),
    ],
)
def test_body_past_the_limit_is_refused_unread(client, db, content_type, length, refused):
    response = client.generic("POST", "/no-such-page", b"{}", content_type, CONTENT_LENGTH=str(length))
    assert response.status_code == (413 if refused else 404)


def test_health_check_fails_while_the_database_does(client, db):
    def fail(*arguments):
        raise OperationalError

    with connection.execute_wrapper(fail):
        assert client.get("/healthz").status_code == 503
    assert client.get("/healthz").status_code == 200


@examples(derandomize=True, max_examples=25)
@given(st.sampled_from(["join", "sign-in"]), st.from_regex(r"[A-Za-z0-9_-]{20,43}", fullmatch=True))
def test_link_token_reaches_neither_a_message_nor_a_traceback(page_name, token):
    path = f"/{page_name}/{token}"
    error = ValueError(f"no page at '{path}'")
    record = logging.LogRecord("django", logging.ERROR, "", 0, "Failed: %s now", (path,), (ValueError, error, None))
    assert TokenHidingFormatter().format(record) == (
        f"Failed: /{page_name}/[hidden] now\nValueError: no page at '/{page_name}/[hidden]'"
    )
