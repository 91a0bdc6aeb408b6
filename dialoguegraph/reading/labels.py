"""The table of people's labels."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.reading.rows import Rows, positions
from dialoguegraph.reading.spelling import composed, in_any_case, unify
from dialoguegraph.reading.tables import read_columns

COLUMNS = ("task|task_id|utterance_id|item|id", "worker|worker_id|rater|annotator", "label|act")


def read_labels(path: Path | str, language: str = "en") -> pa.Table:
    """The columns task, worker and label. Blank labels are left out, and a rater's last label of an item counts."""
    return read_noted_labels(path, language).table


def read_noted_labels(path: Path | str, language: str = "en") -> Rows:
    """The same table, with notes on what was left out or changed."""
    return unify(label_rows(path, language), "label")


def label_rows(path: Path | str, language: str) -> Rows:
    rows = read_columns(path, COLUMNS, language=language).with_names("task", "worker", "label")
    blank = rows["label"].null_count
    rows = rows.keep(rows["label"].is_valid()).with_note(blank, "Rows with a blank label, left out")
    rows.require("task", "worker")
    rows = rows.with_columns(worker=composed(rows["worker"]), label=composed(rows["label"]))
    raters = pc.unique(rows["worker"]).to_pylist()
    alike = len(raters) - len(set(map(in_any_case, raters)))
    return keep_latest(rows).with_note(alike, "Raters kept apart from one whose name differs only in letter case")


def keep_latest(rows: Rows) -> Rows:
    pairs = positions(rows["task"], rows["task"]) * len(rows) + positions(rows["worker"], rows["worker"])
    latest = np.zeros(len(rows), bool)
    latest[::-1][np.unique(pairs[::-1], return_index=True)[1]] = True
    return rows.keep(latest).with_note(int((~latest).sum()), "Labels replaced by a later one from the same rater")
