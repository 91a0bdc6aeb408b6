"""The one source of an utterance's act."""

import pyarrow as pa
import pyarrow.compute as pc

from crowd.agreement.answers import LABELS, label_rows, read_answers
from crowd.agreement.names import name_ids
from crowd.graph.bulk import copy_out, read_table
from crowd.graph.moment import frozen
from crowd.labelling.models import Question
from crowd.projects.models import Project
from dialoguegraph.agreement import consensus
from dialoguegraph.agreement.aggregation import consensus_of_batches

ACTS = pa.schema({"utterance_id": pa.int64(), "act": pa.string()})


def consensus_acts(project: Project) -> pa.Table:
    """(utterance_id, act) by id, for each live utterance with a label or a ruling. A ruling overrides the labels."""
    with frozen():
        labels = copy_out(label_rows(project, Question.ACT).order_by("utterance_id"), LABELS)
        ruled = read_table(project.rulings.filter(utterance__hidden=False).values_list("utterance_id", "act"), ACTS)
    agreed = consensus_of_batches(labels, LABELS).rename_columns(ACTS.names)
    if not ruled.num_rows:
        return agreed
    unruled = agreed.filter(pc.invert(pc.is_in(agreed["utterance_id"], ruled["utterance_id"])))
    return pa.concat_tables([unruled, ruled]).sort_by("utterance_id")


def consensus_table(project: Project, question: str = Question.ACT) -> pa.Table:
    """(task, label) under the ids that users see."""
    agreed = consensus_acts(project) if question == Question.ACT else consensus(read_answers(project, question))
    return pa.table({"task": name_ids(agreed[0], project.utterances.values_list("pk", "key")), "label": agreed[1]})
