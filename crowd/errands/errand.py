"""Long work that an admin waits for, such as an import, in a process of its own and at low priority.

Inside the web server it would slow every worker whose request shares the process, and its memory would stay taken.
Unlike a job, an errand needs no broker and is not resumed. All its state is in one folder.
"""

import contextlib
import fcntl
import json
import re
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any

from django.conf import settings
from django.db import connection

from crowd.actions.log import actor
from crowd.hosting.disk import disk_warning
from crowd.hosting.home import Home
from crowd.hosting.locks import locked
from crowd.projects.models import Project
from dialoguegraph.errors import Refused

KEPT_SECONDS = 3600
# An errand that ends within this time needs no page of progress.
PATIENCE_SECONDS = 3


@dataclass(frozen=True)
class Errand:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def arguments(self) -> dict[str, Any]:
        return self.read("order")["arguments"]

    @property
    def is_running(self) -> bool:
        try:
            with locked(self.folder / "lock", shared=True, wait=False):
                return False
        except BlockingIOError:
            return True

    @property
    def is_withdrawn(self) -> bool:
        return (self.folder / "withdrawn").exists()

    def result(self) -> Any:
        """Wait for the end, and return what the work returned or raise what it refused."""
        with locked(self.folder / "lock", shared=True):
            outcome = self.read("outcome")
        if not outcome:
            stopped = (
                "The work stopped before it finished, as on a restart or for lack of memory. See the server's log."
            )
            raise Refused(f"{stopped} {disk_warning()}".strip())
        if "refused" in outcome:
            raise Refused(outcome["refused"], field=outcome["field"])
        return outcome["result"]

    def read(self, note: str) -> dict[str, Any]:
        """The order, progress or outcome, which is empty until it has been written."""
        path = self.folder / f"{note}.json"
        return json.loads(path.read_bytes()) if path.exists() else {}

    def write(self, note: str, **content: Any) -> None:
        (draft := self.folder / "draft").write_text(json.dumps(content))
        draft.replace(self.folder / f"{note}.json")

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def start_errand(project: Project, work: Callable[..., Any], **arguments: Any) -> Errand:
    """Call `work(project, errand, **arguments)` in a new process. Its arguments and its result travel as JSON."""
    _discard_old()
    errand = Errand(_folder() / f"{project.pk}-{secrets.token_hex(16)}")
    errand.folder.mkdir(parents=True)
    database = connection.settings_dict["NAME"]
    errand.write(
        "order", work=_path_of(work), database=database, slug=project.slug, arguments=arguments, actor=actor.get()
    )
    with (errand.folder / "lock").open("w") as lock:
        # The process inherits the lock, which the system frees however it ends.
        fcntl.flock(lock, fcntl.LOCK_EX)
        command = [sys.executable, "-m", "crowd.errands", str(errand.folder)]
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, pass_fds=[lock.fileno()], cwd=settings.PACKAGE.parent
        )
    (reaper := Thread(target=process.wait, daemon=True)).start()
    reaper.join(PATIENCE_SECONDS)
    return errand


def find_errand(project: Project, work: Callable[..., Any], name: str) -> Errand:
    _discard_old()
    errand = Errand(_folder() / name)
    if not re.fullmatch(rf"{project.pk}-[0-9a-f]{{32}}", name) or errand.read("order").get("work") != _path_of(work):
        raise Refused(
            "That has been collected already, was kept for more than an hour, or went with an erasure. Start it again."
        )
    return errand


def errands_of(project: Project) -> list[Errand]:
    return [Errand(folder) for folder in _folder().glob(f"{project.pk}-*")]


def withdraw_errands(project: Project) -> None:
    """Delete what the project's errands have made. One that is running deletes its own when it ends."""
    for errand in errands_of(project):
        with contextlib.suppress(FileNotFoundError):
            (errand.folder / "withdrawn").touch()
    _discard_old()


def _discard_old() -> None:
    for errand in map(Errand, _folder().glob("*")):
        with contextlib.suppress(FileNotFoundError):
            is_old = errand.folder.stat().st_mtime < time.time() - KEPT_SECONDS
            if (is_old or errand.is_withdrawn) and not errand.is_running:
                errand.discard()


def _path_of(work: Callable[..., Any]) -> str:
    return f"{work.__module__}.{work.__name__}"


def _folder() -> Path:
    return Home(settings.HOME).errands
