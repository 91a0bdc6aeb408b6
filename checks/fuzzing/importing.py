"""One damaged file through the importer of its kind, and then undone."""

import traceback
from dataclasses import asdict
from pathlib import Path
from random import Random

import orjson
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction

from checks.fuzzing.damage import damaged
from checks.fuzzing.samples import KNOWN, SAMPLES, Sample
from crowd.agreement.rulings import upload_gold
from crowd.imports.kinds import import_file
from crowd.jobs.archives import upload_model
from crowd.projects.models import Project
from crowd.projects.setup import create_project
from dialoguegraph.errors import Refused

ACCEPTED, REFUSED = "accepted", "refused"


def make_project(folder: Path) -> Project:
    project = create_project("fuzzed", language="ja")
    (folder / "known.csv").write_bytes(KNOWN)
    import_file(project, "dialogues", folder / "known.csv")
    return project


def write_case(number: int, path: Path) -> Sample:
    sample = SAMPLES[number % len(SAMPLES)]
    path.write_bytes(damaged(sample, Random(number)))
    return sample


def try_file(project: Project, kind: str, path: Path) -> str:
    """ACCEPTED, REFUSED, or else what went wrong."""
    try:
        with transaction.atomic():
            project.refresh_from_db()
            before = _count_rows(project)
            try:
                orjson.dumps(_import(project, kind, path))
                outcome = ACCEPTED
            except Refused as refusal:
                orjson.dumps(str(refusal))
                outcome = REFUSED if _count_rows(project) == before else "A refused file was partly stored."
            transaction.set_rollback(True)
    except KeyboardInterrupt:
        raise
    except BaseException:  # A panic in a Rust reader is no Exception.
        return traceback.format_exc(limit=-4)
    return outcome


def _import(project: Project, kind: str, path: Path) -> object:
    if kind == "gold":
        return upload_gold(project, SimpleUploadedFile("gold", path.read_bytes()))
    if kind == "model":
        with path.open("rb") as file:
            return upload_model(project, file).name
    return asdict(import_file(project, kind, path))


def _count_rows(project: Project) -> list[int]:
    return [rows.count() for rows in (project.utterances, project.judgments, project.workers, project.rulings)]
