"""A web server that generated input can do no harm with.

It has no job worker and no model process, so a queued job never starts and no backbone is downloaded. The fence holds
it and its errands to one mock on this machine.
"""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.installation import MANAGE, Installation, throwaway_installation
from checks.verdicts import confirm

FENCE = Path(__file__).with_name("fence")


def fenced(environment: dict[str, str], mock_port: int, log: Path) -> dict[str, str]:
    log.touch()
    direct = {name: value for name, value in environment.items() if not name.lower().endswith("_proxy")}
    path = os.pathsep.join([str(FENCE), str(MANAGE.parent)])
    return {**direct, "PYTHONPATH": path, "FENCE_PORT": str(mock_port), "FENCE_LOG": str(log)}


@contextmanager
def fenced_server(installation: Installation, mock_port: int, fence_log: Path) -> Iterator[str]:
    """Yields its address. It logs to `installation.log`."""
    environment = fenced(installation.environment, mock_port, fence_log)
    with socket.create_server(("127.0.0.1", 0)) as listener, (installation.folder / "serve.log").open("a") as log:
        options = ["--config=python:crowd.hosting.gunicorn", f"--bind=fd://{listener.fileno()}", "--workers=1"]
        command = [sys.executable, "-m", "gunicorn", *options]
        with subprocess.Popen(command, env=environment, stderr=log, pass_fds=[listener.fileno()]) as server:
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                server.terminate()


@contextmanager
def served_scene() -> Iterator[tuple[Installation, dict[str, Any]]]:
    """A throwaway installation with the scene in it. Afterwards its fence, its log and its data are checked."""
    with throwaway_installation(LOG_FORMAT="json") as installation:
        installation.set_up_django()
        from checks.fuzzing.scene import SLUG, build_scene
        from tests.chat.stand_ins import outside_service

        fence_log = installation.folder / "fence.log"
        with outside_service() as mock, fenced_server(installation, mock.server_port, fence_log) as url:
            scene = {**build_scene(mock.url), "url": url}
            try:
                yield installation, scene
            finally:
                _check_traces(fence_log.read_text(), installation.log, list(scene["tokens"].values()))
        audit = installation.run("audit", SLUG, check=False)
        confirm("The data still pass the audit", audit.returncode == 0, audit.stdout + audit.stderr)


def _check_traces(crossings: str, log: str, tokens: list[str]) -> None:
    confirm("The server called nothing but the mock, and started no training", not crossings, crossings)
    lines = [line for line in map(json.loads, log.splitlines()) if line["level"] != "WARNING" or "traceback" in line]
    errors = {line.get("traceback", "")[-800:]: line["message"] for line in lines}
    confirm("Its log holds no error", not errors, "\n\n".join(f"{text}\n{end}" for end, text in errors.items()))
    confirm("Its log holds no token", not any(token in log for token in tokens))
