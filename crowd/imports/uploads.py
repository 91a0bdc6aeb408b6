"""Uploaded files, kept from their preview until they are imported."""

import contextlib
import re
import secrets
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import UploadedFile

from crowd.errands.errand import Errand, start_errand
from crowd.hosting.home import Home
from crowd.imports.kinds import import_file
from crowd.projects.models import Project
from dialoguegraph.errors import Refused

KEPT_SECONDS = 24 * 3600


def keep_upload(project: Project, upload: UploadedFile) -> Path:
    """Save the file under a random name, and clear away those that nobody came back for."""
    folder = _folder()
    for old in folder.glob("*"):
        with contextlib.suppress(FileNotFoundError):
            if old.stat().st_mtime < time.time() - KEPT_SECONDS:
                old.unlink()
    return folder / FileSystemStorage(folder).save(f"{project.pk}-{secrets.token_hex(16)}", upload)


def find_upload(project: Project, name: str) -> Path:
    if not re.fullmatch(rf"{project.pk}-[0-9a-f]{{32}}", name) or not (_folder() / name).exists():
        raise Refused("That upload has been imported already, or is no longer kept. Choose the file again.")
    return _folder() / name


def uploads_of(project: Project) -> list[Path]:
    return list(_folder().glob(f"{project.pk}-*"))


def start_import(project: Project, path: Path, kind: str, format: str | None, store: bool, title: str = "") -> Errand:
    """Check or import a kept upload. `title` is the name of the admin's own file."""
    return start_errand(project, import_upload, path=str(path), kind=kind, format=format, store=store, title=title)


def import_upload(
    project: Project, errand: Errand, path: str, kind: str, format: str | None, store: bool, title: str
) -> dict[str, Any]:
    """The report. The upload stays only after a preview that found no fault."""
    keep = False
    try:
        report = import_file(project, kind, Path(path), format, store)
        keep = not store
    except Refused as refusal:
        raise Refused(str(refusal), field="file") from None
    finally:
        if not keep:
            Path(path).unlink(missing_ok=True)
    return asdict(report)


def _folder() -> Path:
    return Home(settings.HOME).uploads
