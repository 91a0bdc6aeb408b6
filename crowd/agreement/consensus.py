"""The one source of an utterance's act."""

import pyarrow as pa
import pyarrow.compute as pc

from crowd.graph.bulk import frozen, read_table
from crowd.projects.models import Project
from dialoguegraph.agreement import consensus

LABELS = pa.schema({"task": pa.int64(), "worker": pa.int64(), "label": pa.string()})
ACTS = pa.schema({"utterance_id": pa.int64(), "act": pa.string()})


def consensus_acts(project: Project) -> pa.Table:
    """(utterance_id, act) by id, for each live utterance with a label or a ruling. A ruling overrides the labels."""
    with frozen():
        labels = read_table(project.judgments.counted().values_list("utterance_id", "worker_id", "choice"), LABELS)
        ruled = read_table(project.rulings.filter(utterance__hidden=False).values_list("utterance_id", "act"), ACTS)
    agreed = consensus(labels).rename_columns(ACTS.names)
    if not ruled.num_rows:
        return agreed
    unruled = agreed.filter(pc.invert(pc.is_in(agreed["utterance_id"], ruled["utterance_id"])))
    return pa.concat_tables([unruled, ruled]).sort_by("utterance_id")
