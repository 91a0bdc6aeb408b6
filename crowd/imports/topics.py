"""Importing topics and their openers."""

from pathlib import Path

import pyarrow.compute as pc
from django.db import transaction

from crowd.imports.report import SAMPLE_ROWS, Report, shortened
from crowd.projects.models import Project
from crowd.writing.openers import MAX_OPENER_LENGTH, MAX_TOPIC_LENGTH, add_openers
from dialoguegraph.reading.topics import pairs_of, topic_rows


def import_topics(project: Project, path: Path | str, store: bool = True) -> Report:
    """Start a tree for each opener that the project does not have yet."""
    rows = topic_rows(path, project.language)
    rows.check_length("topic", MAX_TOPIC_LENGTH)
    rows.check_length("opener", MAX_OPENER_LENGTH)
    with transaction.atomic():
        added = add_openers(project, pairs_of(rows))
        transaction.set_rollback(not store)
    return Report(
        kind="topics",
        read_as=rows.form,
        stored=store,
        added=added,
        known=len(rows) - added,
        counts={"In the file": {"Topics": pc.count_distinct(rows["topic"]).as_py(), "Openers": len(rows)}},
        notes=list(rows.notes),
        sample=shortened(rows.table.slice(0, SAMPLE_ROWS).to_pylist()),
    )
