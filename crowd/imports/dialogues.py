"""Importing dialogues into the Dialogue-Graph."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from django.db.models import Count

from crowd.graph.models import Topic, Utterance
from crowd.imports import storage
from crowd.imports.act_column import plan_acts
from crowd.imports.known import check_same, find_known, parents_among
from crowd.imports.label_plan import store_labels
from crowd.imports.people import enrol
from crowd.imports.report import SAMPLE_ROWS, Report, shortened
from crowd.projects.models import Project
from dialoguegraph.reading.arranging import Trees, arrange
from dialoguegraph.reading.dialogues import utterance_rows
from dialoguegraph.reading.rows import Rows, as_mask, map_distinct, positions, tally


def import_dialogues(project: Project, path: Path | str, format: str | None = None, store: bool = True) -> Report:
    """Add a file's new utterances, and the labels in its `act` column: all of them, or on any fault none."""
    rows = utterance_rows(path, format, project.language)
    with storage.importing(project):
        known = find_known(project, rows)
        is_known = positions(rows["id"], known["id"]) >= 0
        check_same(project, rows.keep(is_known), known)
        new = rows.keep(~is_known)
        trees = arrange(_below(parents_among(new, known), new), _split_counts(project))
        acts = plan_acts(project, rows, is_known)
        if store:
            stored = _store(project, trees)
            store_labels(project, acts, pa.concat_tables([known.select(["id", "pk"]), stored]))
    return Report(
        kind="dialogues",
        read_as=rows.form,
        stored=store,
        added=len(new),
        known=len(rows) - len(new),
        replaced=acts.replaced,
        labels=acts.added,
        counts=_counts(trees) | acts.counts,
        notes=[*rows.notes, *acts.notes],
        sample=_first_dialogue(trees),
    )


def _below(anchors: pa.Table, new: Rows) -> Rows:
    """The new rows, after the stored utterances that they reply to. Those stand as roots, and only they have a `pk`."""
    tops = anchors.drop_columns(["parent_id", "turn"])
    table = pa.concat_tables([new.table.slice(0, 0), tops, new.table], promote_options="default")
    return replace(new, table=table, places=np.concatenate([np.zeros((len(anchors), 2), np.int64), new.places]))


def _split_counts(project: Project) -> dict[str, int]:
    conversations = project.utterances.filter(parent=None, in_trunk=False)
    return dict(conversations.values_list("split").annotate(Count("id")))


def _store(project: Project, trees: Trees) -> pa.Table:
    """Load the new utterances, and return the `id` and `pk` of each."""
    rows = trees.rows
    is_new = as_mask(rows["pk"].is_null())
    pks = rows["pk"].fill_null(0).to_numpy().copy()
    pks[is_new] = storage.new_ids(Utterance, int(is_new.sum()))
    columns = {
        "id": pks,
        "key": rows["id"],
        "parent_id": pa.array(pks[trees.parents], mask=trees.parents < 0),
        "root_id": pc.coalesce(rows["root"], pa.array(pks)).take(trees.roots),
        "topic_id": _topic_ids(project, rows["topic"]),
        "author_id": enrol(project, rows["author"]),
        "hidden": rows["hidden"].fill_null(False).take(trees.roots),
        **{name: rows[name] for name in ("depth", "speaker", "text", "split")},
    }
    table = pa.table(columns) if is_new.all() else pa.table(columns).filter(is_new)
    storage.load(Utterance, project, table)
    return pa.table({"id": table["key"], "pk": table["id"]})


def _topic_ids(project: Project, names: pa.ChunkedArray) -> pa.ChunkedArray:
    topics = (Topic(project=project, name=name) for name in pc.unique(names).drop_null().to_pylist())
    Topic.objects.bulk_create(topics, batch_size=2_000, ignore_conflicts=True)
    return map_distinct(names, dict(project.topics.values_list("name", "id")).__getitem__, pa.int64())


def _counts(trees: Trees) -> dict[str, dict[str, int]]:
    is_new = as_mask(trees.rows["pk"].is_null())
    if not is_new.any():
        return {}
    shape = {
        "Trees": int((is_new & (trees.parents < 0)).sum()),
        "Dialogues": len(is_new) - len(np.unique(trees.parents[trees.parents >= 0])),
        "Turns in the longest": int(trees.depths.max()) + 1,
        "Topics": pc.count_distinct(trees.rows["topic"]).as_py(),
        "Authors": pc.count_distinct(trees.rows["author"].filter(is_new)).as_py(),
    }
    return {"Shape": shape, "Utterances by split": tally(trees.rows["split"].filter(is_new))}


def _first_dialogue(trees: Trees) -> list[dict[str, str | None]]:
    path = [0] if len(trees.rows) else []
    while path and len(path) < SAMPLE_ROWS and (replies := trees.parents == path[-1]).any():
        path.append(int(replies.argmax()))
    table = trees.rows.table.select(["id", "topic", "speaker", "text", "act"])
    return shortened([table.slice(at, 1).to_pylist()[0] for at in path])
