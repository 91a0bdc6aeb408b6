"""Small imported trees for tests."""

import tempfile
from pathlib import Path

import pyarrow as pa

from crowd.imports.dialogues import import_dialogues
from dialoguegraph.writing.tables import save_table
from tests.factories import make_project


def imported(parents, texts=None, **fields):
    """A new project whose row n replies to row `parents[n]`, or to none. Returns it and the rows' database ids."""
    project = make_project(topics=0, **fields)
    keys = [f"n{row}" for row in range(len(parents))]
    table = {
        "id": keys,
        "parent_id": pa.array([None if parent is None else keys[parent] for parent in parents], pa.string()),
        "text": texts or [f"Line {row}." for row in range(len(parents))],
    }
    with tempfile.TemporaryDirectory() as folder:
        save_table(pa.table(table), path := Path(folder, "dialogues.parquet"))
        import_dialogues(project, path)
    ids = dict(project.utterances.values_list("key", "pk"))
    return project, [ids[key] for key in keys]


def full_tree(size):
    return [None, *((row - 1) // 3 for row in range(1, size))]


def line(size):
    return [None, *range(size - 1)]
