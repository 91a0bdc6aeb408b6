"""Long work that an admin waits for, such as an import, in a process of its own and at low priority.

Inside the web server it would slow every worker whose request shares the process, and its memory would stay taken.
Unlike a job, an errand needs no broker and is not resumed.
"""

import json
import secrets
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from datetime import timedelta
from threading import Thread
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import Q
from django.db.models.functions import Now

from crowd.actions.log import actor
from crowd.errands.models import RUNNING, Errand
from crowd.projects.models import Project
from dialoguegraph.errors import Refused

OLD = Q(seen_at__lt=Now() - timedelta(hours=1))
# An errand that ends within this time needs no page of progress.
PATIENCE_SECONDS = 3


def start_errand(project: Project, work: Callable[..., Any], **arguments: Any) -> Errand:
    """Call `work(project, errand, **arguments)` in a new process. Its arguments and its result travel as JSON.

    Call it outside a transaction, or that process would not find the errand.
    """
    name = f"{project.pk}-{secrets.token_hex(16)}"
    errand = project.errands.create(name=name, work=_path_of(work), order=json.dumps(arguments), actor=actor.get())
    command = [sys.executable, "-m", "crowd.errands", connection.settings_dict["NAME"], name]
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, cwd=settings.PACKAGE.parent)
    (reaper := Thread(target=_reap, args=[process, errand], daemon=True)).start()
    reaper.join(PATIENCE_SECONDS)
    return errand


def find_errand(project: Project, work: Callable[..., Any], name: str) -> Errand:
    kept = project.errands.exclude(OLD).filter(RUNNING | Q(is_withdrawn=False))
    if errand := kept.filter(name=name, work=_path_of(work)).first():
        return errand
    raise Refused(
        "That has been collected already, was kept for more than an hour, or went with an erasure. Start it again."
    )


def withdraw_errands(project: Project) -> None:
    """Delete what the project's errands have made. One that is running deletes its own when it ends."""
    project.errands.update(is_withdrawn=True)
    discard_old_errands()


def discard_old_errands() -> None:
    for errand in Errand.objects.filter(OLD | Q(is_withdrawn=True)).exclude(RUNNING):
        errand.discard()


def _reap(process: subprocess.Popen[bytes], errand: Errand) -> None:
    """Tell of a death at once. If this process is gone too, the errand's silence tells."""
    if process.wait():
        with closing(connection):
            errand.end()


def _path_of(work: Callable[..., Any]) -> str:
    return f"{work.__module__}.{work.__name__}"
