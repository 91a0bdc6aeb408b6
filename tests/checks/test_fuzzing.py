import os
import socket
import subprocess
import sys

from checks.fuzzing import importing
from checks.fuzzing.forms import Form, Page
from checks.fuzzing.importing import ACCEPTED, REFUSED, make_project, try_file, write_case
from checks.fuzzing.samples import SAMPLES
from checks.fuzzing.server import fenced

CALLER = """
import socket, subprocess, sys
for port in sys.argv[1:]:
    try:
        socket.socket().connect(("127.0.0.1", int(port)))
        print("called")
    except PermissionError:
        print("fenced")
subprocess.run([sys.executable, "-c", "print('started')"])
"""


def test_sound_samples_are_imported_and_damaged_ones_never_raise(db, tmp_path):
    project, path = make_project(tmp_path), tmp_path / "case"
    for sample in SAMPLES[:60:7] + SAMPLES[-6:]:
        path.write_bytes(sample.write(sample.content))
        assert try_file(project, sample.kind, path) == ACCEPTED, sample[:2]
    outcomes = {try_file(project, write_case(number, path).kind, path) for number in range(0, 180, 7)}
    assert outcomes == {ACCEPTED, REFUSED}


def test_error_in_an_importer_is_reported(db, tmp_path, monkeypatch):
    project = make_project(tmp_path)
    monkeypatch.setattr(importing, "import_file", lambda *arguments: 1 / 0)
    assert "ZeroDivisionError" in try_file(project, "topics", tmp_path / "known.csv")


def test_fenced_process_calls_only_its_mock_and_starts_no_program(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as mock, socket.create_server(("127.0.0.1", 0)) as other:
        ports = [each.getsockname()[1] for each in (mock, other)]
        environment = fenced(dict(os.environ), ports[0], tmp_path / "log")
        result = subprocess.run([sys.executable, "-c", CALLER, *map(str, ports)], env=environment, capture_output=True)
    assert result.stdout.split() == [b"called", b"fenced"]
    noted = [line.split()[0] for line in (tmp_path / "log").read_text().splitlines()]
    assert noted == ["socket.connect", "subprocess.Popen"]


def test_forms_and_links_are_read_with_their_values():
    html = """<a href="list?q=1">x</a><form method="post"><input name="n" value="2"><select name="s"><option value="a">
    <option value="b" selected></select><button name="go" value="on"></form>"""
    assert Page("http://127.0.0.1/p/", html).forms == [
        Form("GET", "http://127.0.0.1/p/list", {"page": "1", "q": "1"}),
        Form("POST", "http://127.0.0.1/p/", {"n": "2", "s": "b"}, [{"go": "on"}]),
    ]
