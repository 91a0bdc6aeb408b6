"""Importing people's act labels."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from crowd.imports import storage
from crowd.imports.act_column import stand_ins
from crowd.imports.label_plan import plan_labels, store_labels, stored_labels
from crowd.imports.people import PSEUDONYM, pseudonyms_of
from crowd.imports.report import SAMPLE_ROWS, Report
from crowd.labelling.models import Judgment
from crowd.projects.models import Project
from dialoguegraph.reading.labels import keep_latest, label_rows
from dialoguegraph.reading.rows import positions


def import_labels(project: Project, path: Path | str, store: bool = True) -> Report:
    """Add a file's labels: all of them, or on any fault none. A label replaces its rater's earlier one."""
    given = label_rows(path, project.language)
    from_export = bool(pc.all(pc.match_substring_regex(given["worker"], PSEUDONYM)).as_py())
    # One rater can go by two names: their own, and their pseudonym from an export.
    rows = keep_latest(given.with_columns(name=given["worker"], worker=pseudonyms_of(project, given["worker"])))
    with storage.importing(project):
        with storage.utterances_named(project, rows["task"]) as named:
            utterances = storage.read_fields(named, id=("key", pa.string()), pk=("id", pa.int64()))
            stored = stored_labels(project, named)
        rows.refuse_any(
            positions(rows["task"], utterances["id"]) < 0,
            lambda at: f"the project has no utterance {rows.value('task', at)}. Import the dialogues first.",
        )
        superseded = stand_ins(rows, stored) if from_export else pa.chunked_array([], pa.int64())
        rows = rows.with_note(len(superseded), "Consensus acts that give way to the labels behind them")
        plan = plan_labels(project, rows, stored, from_export)
        if store:
            storage.delete(Judgment, superseded)
            store_labels(project, plan, utterances)
    extent = {"Utterances": len(utterances), "Raters": pc.count_distinct(rows["worker"]).as_py()}
    return Report(
        kind="labels",
        read_as=rows.form,
        stored=store,
        added=plan.added,
        known=plan.known,
        replaced=plan.replaced,
        counts={"In the file": extent} | plan.counts,
        notes=plan.notes,
        sample=given.table.slice(0, SAMPLE_ROWS).to_pylist(),
    )
