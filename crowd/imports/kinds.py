"""The three things that can be imported."""

from pathlib import Path

from crowd.imports.report import Report
from crowd.projects.models import Project

KINDS = {"dialogues": "Dialogues", "labels": "Labels", "topics": "Topics"}


def import_file(project: Project, kind: str, path: Path, format: str | None = None, store: bool = True) -> Report:
    # These load Arrow, which the web server does without.
    from crowd.imports.dialogues import import_dialogues
    from crowd.imports.labels import import_labels
    from crowd.imports.topics import import_topics

    if kind == "dialogues":
        return import_dialogues(project, path, format, store)
    return {"labels": import_labels, "topics": import_topics}[kind](project, path, store)
