"""Uploaded files, kept from their preview until they are imported."""

import re
import secrets
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import UploadedFile

from crowd.errands.errand import start_errand
from crowd.errands.models import Errand
from crowd.imports.kinds import import_file
from crowd.projects.models import Project
from crowd.storage.files import fetch, is_stored, publish, release, remove, removed_on_failure, stored_files
from dialoguegraph.errors import Refused

KEPT_SECONDS = 24 * 3600


def keep_upload(project: Project, upload: UploadedFile) -> Path:
    """Save the file under a random name."""
    path = _folder() / f"{project.pk}-{secrets.token_hex(16)}"
    with removed_on_failure(path):
        FileSystemStorage(path.parent).save(path.name, upload)
        publish(path)
    return path


def discard_old_uploads() -> None:
    for path, written_at in stored_files(_folder()).items():
        if written_at < time.time() - KEPT_SECONDS:
            remove(path)


def find_upload(project: Project, name: str) -> Path:
    if not re.fullmatch(rf"{project.pk}-[0-9a-f]{{32}}", name) or not is_stored(_folder() / name):
        raise Refused("That upload has been imported already, or is no longer kept. Choose the file again.")
    return _folder() / name


def uploads_of(project: Project) -> list[Path]:
    return [path for path in stored_files(_folder()) if path.name.startswith(f"{project.pk}-")]


def start_import(project: Project, path: Path, kind: str, format: str | None, store: bool, title: str = "") -> Errand:
    """Check or import a kept upload. `title` is the name of the admin's own file."""
    return start_errand(project, import_upload, upload=path.name, kind=kind, format=format, store=store, title=title)


def import_upload(
    project: Project, errand: Errand, upload: str, kind: str, format: str | None, store: bool, title: str
) -> dict[str, Any]:
    """The report. The upload stays only after a preview that found no fault."""
    path, keep = fetch(_folder() / upload), False
    try:
        report = import_file(project, kind, path, format, store)
        keep = not store
    except Refused as refusal:
        raise Refused(str(refusal), field="file") from None
    finally:
        (release if keep else remove)(path)
    return asdict(report)


def _folder() -> Path:
    return Path(settings.MEDIA_ROOT, "uploads")
