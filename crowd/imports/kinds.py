"""The three things that can be imported."""

from pathlib import Path

from crowd.actions.log import Subject, record
from crowd.imports.report import Report
from crowd.projects.models import Project

KINDS = {"dialogues": "Dialogues", "labels": "Labels", "topics": "Topics"}


def import_file(project: Project, kind: str, path: Path, format: str | None = None, store: bool = True) -> Report:
    # These load Arrow, which the web server does without.
    from crowd.imports.dialogues import import_dialogues
    from crowd.imports.labels import import_labels
    from crowd.imports.topics import import_topics

    if kind == "topics":
        return import_topics(project, path, store)
    report = import_labels(project, path, store) if kind == "labels" else import_dialogues(project, path, format, store)
    if store and report.changes:
        record(project, Subject.DATA, f"Imported {kind}. {report.summary}")
    return report
