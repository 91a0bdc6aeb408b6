"""The `act` column of dialogues. It is one rater's labels, except where it only echoes people's consensus."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crowd.imports import storage
from crowd.imports.label_plan import Plan, opinions, plan_labels, stored_labels
from crowd.imports.people import ACT_COLUMN
from crowd.projects.models import Project
from dialoguegraph.reading.rows import Rows, as_mask, positions


def plan_acts(project: Project, utterances: Rows, is_known: np.ndarray) -> Plan:
    """The acts to store. Those of utterances that people have labelled here came from this project's own export."""
    ids, has_act = utterances["id"], as_mask(utterances["act"].is_valid())
    with storage.utterances_named(project, ids.filter(has_act & is_known)) as named:
        stored = stored_labels(project, named)
        ruled = storage.read_fields(named.filter(ruling__isnull=False), task=("key", pa.string()))["task"]
    labelled = stored["task"].filter(pc.not_equal(stored["worker"], ACT_COLUMN))
    echoes = has_act & ((positions(ids, labelled) >= 0) | (positions(ids, ruled) >= 0))
    rater = pa.repeat(ACT_COLUMN, len(utterances))
    rows = Rows(pa.table({"task": ids, "worker": rater, "name": rater, "label": utterances["act"]}), utterances.places)
    rows = rows.keep(has_act & ~echoes).with_note(int(echoes.sum()), "Acts left out, as people have labelled those")
    return plan_labels(project, rows, stored)


def stand_ins(exported: Rows, stored: pa.Table) -> pa.ChunkedArray:
    """The ids of the acts that came with exported dialogues as the consensus of these labels, and must give way."""
    from_column = as_mask(pc.equal(stored["worker"], ACT_COLUMN))
    alone = from_column & (positions(stored["task"], stored["task"].filter(~from_column)) < 0)
    return stored["pk"].filter(alone & (positions(opinions(stored), opinions(exported.table)) < 0))
