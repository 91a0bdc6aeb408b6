"""Running an import in a process of its own.

A large file takes a gigabyte and half a minute of Python. Inside the web server, that would slow every worker whose
request shares the process, and the memory would stay taken.
"""

import json
import logging
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import django
from django.conf import settings
from django.db import connection

from crowd.imports.report import Report
from dialoguegraph.errors import Refused

logger = logging.getLogger(__name__)


def import_apart(slug: str, kind: str, path: Path, format: str | None = None, store: bool = True) -> Report:
    order = {"slug": slug, "kind": kind, "path": str(path), "format": format, "store": store}
    done = subprocess.run(
        [sys.executable, "-m", __name__],
        input=json.dumps([connection.settings_dict["NAME"], order]).encode(),
        capture_output=True,
        cwd=settings.PACKAGE.parent,
    )
    if done.returncode:
        logger.error("An import ended with status %s: %s", done.returncode, done.stderr.decode(errors="replace"))
        raise Refused("The import stopped before it finished, perhaps for lack of memory. The server's log says more.")
    outcome = json.loads(done.stdout)
    if "refused" in outcome:
        raise Refused(outcome["refused"], field="file")
    return Report(**outcome)


def _carry_out(slug: str, kind: str, path: str, format: str | None, store: bool) -> dict[str, Any]:
    # Models can be imported only once Django is set up.
    from crowd.imports.kinds import import_file
    from crowd.projects.setup import find_project

    try:
        return asdict(import_file(find_project(slug), kind, Path(path), format, store))
    except Refused as refusal:
        return {"refused": str(refusal)}


if __name__ == "__main__":
    database, order = json.load(sys.stdin)
    django.setup()
    connection.settings_dict["NAME"] = database
    json.dump(_carry_out(**order), sys.stdout)
