import os
import socket
import stat
import subprocess
import sys

import orjson
import psutil
import pytest

from crowd.hosting.home import Home
from crowd.jobs.process import PACKAGES
from tests.jobs.samples import until
from training import load_model
from training.serving.methods import acts

WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from training.serving.__main__ import main; main()"


def call(path, line):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(path))
        connection.sendall(line + b"\n")
        return orjson.loads(connection.makefile("rb").readline())


def test_process_starts_without_torch_keeps_to_itself_and_says_what_to_install(settings):
    path = Home(settings.HOME).short_path / "bare.sock"
    with subprocess.Popen([sys.executable, "-c", WITHOUT_TORCH, path], cwd=PACKAGES, umask=0) as process:
        try:
            until(lambda: path.exists() and stat.S_IMODE(path.stat().st_mode) == 0o600, 60)
            assert psutil.Process(process.pid).nice() == min(os.nice(0) + 5, 19)
            assert "one line of JSON" in call(path, b'{"folder": "x", "method": "eval", "items": []}')["error"]
            response = call(path, b'{"folder": "x", "method": "answer", "items": []}')
            assert ('pip install "dialoguegraph[train]"' in response["error"], response["retry"]) == (True, False)
        finally:
            process.terminate()
    assert (process.returncode, path.exists()) == (0, False)


def test_acts_are_named_as_the_classifier_names_them(classifier):
    model, turns = load_model(classifier.model), ["do you like rice and soup ?", "i saw buses near bikes ."]
    (table,) = acts(model, [turns])
    assert [max(row, key=row.get) for row in table] == model.tag(turns)
    assert [sum(row.values()) for row in table] == pytest.approx([1, 1])
