import json
import logging
import os
import pty
import subprocess
import sys

import pytest

from dialoguegraph.logs import JsonLines, TextLines

TOKEN = "5f" * 20
FAILING = "from dialoguegraph.logs import *; set_up_logs(); log_crashes(); import warnings; warnings.warn('Odd'); 1 / 0"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("/join/abc", "/join/[hidden]"),
        ("/sign-in//abc", "/sign-in//[hidden]"),
        ("/enter/abc.d-e?PROLIFIC_PID=taro", "/enter/[hidden]"),
        ("Bearer sk-abc", "Bearer [hidden]"),
        (f"/%6Aoin%2F{TOKEN}", "/%6Aoin%2F[hidden]"),
        ("redis://:hunter2@broker/0", "redis://:[hidden]@broker/0"),
        (f"é{TOKEN}\n\ud83d", "é[hidden]\n\ud83d"),
        ("http://127.0.0.1:8000/p/demo", "http://127.0.0.1:8000/p/demo"),
    ],
)
def test_secret_reaches_no_message_traceback_or_field(text, shown):
    error = (ValueError, ValueError(f"no '{text}'"), None)
    record = logging.LogRecord("crowd", logging.ERROR, "", 0, "Failed: %s now", (text,), error)
    vars(record).update(where=text, status_code=500, request="GET /p/demo/people?search=taro")
    assert TextLines().format(record).endswith(f" ERROR crowd: Failed: {shown} now\nValueError: no '{shown}'")
    (line,) = JsonLines().format(record).splitlines()
    fields = json.loads(line)
    assert fields.pop("time").endswith("+00:00")
    assert fields == {
        "level": "ERROR",
        "logger": "crowd",
        "pid": os.getpid(),
        "message": f"Failed: {shown} now",
        "traceback": f"ValueError: no '{shown}'",
        "where": shown,
        "status_code": 500,
    }


def test_file_gets_json_lines_and_a_terminal_gets_text():
    piped = subprocess.run([sys.executable, "-c", FAILING], capture_output=True, text=True).stderr
    warning, crash = map(json.loads, piped.splitlines())
    assert "Odd" in warning["message"]
    assert crash["traceback"].endswith("ZeroDivisionError: division by zero")
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as stderr:
        subprocess.run([sys.executable, "-c", FAILING], stderr=stderr)
        assert b" WARNING py.warnings: " in shown.read(4096)
