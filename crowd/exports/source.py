"""A project's live data as a source for exports. It is read at one moment, and then streamed tree by tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from django.db.models import F, FilteredRelation, Q, QuerySet

from crowd.graph.bulk import copy_out, copy_out_meanwhile, read_table
from crowd.graph.moment import frozen
from crowd.labelling.scheme import act_names
from crowd.projects.models import Project
from dialoguegraph.forest import Forest, parent_rows, whole_trees
from dialoguegraph.progress import counted
from dialoguegraph.schemas import STORED_UTTERANCES, TEXT
from dialoguegraph.writing.catalogue import Needs

NUMBER = pa.int64()
TREE_COLUMNS = {
    **dict.fromkeys(["id", "parent_id", "topic_id"], NUMBER),
    **dict.fromkeys(["key", "text", "split"], TEXT),
    "depth": pa.int32(),
    "can_end": pa.bool_(),
}
LABEL_COLUMNS = {
    "task": "utterance__key",
    "worker": "worker__pseudonym",
    "label": "choice",
    "split": "utterance__split",
    "topic": "utterance__topic__name",
}
DEMO = "This is a demo project. Its sample dialogues are model-written, and its sample labels are simulated."


@dataclass(frozen=True)
class Lookup:
    """Texts by database id, which rises. Joining them here spares PostgreSQL from sending one with every row."""

    ids: np.ndarray
    texts: pa.Array

    @classmethod
    def of(cls, table: pa.Table) -> "Lookup":
        return cls(table[0].to_numpy(), table[1].combine_chunks())

    @classmethod
    def read(cls, rows: QuerySet, column: str) -> "Lookup":
        schema = pa.schema({"id": NUMBER, column: TEXT})
        return cls.of(read_table(rows.order_by("id").values_list(*schema.names), schema))

    def __call__(self, ids: pa.Array) -> pa.Array:
        if not len(self.ids):
            return pa.nulls(len(ids), TEXT)
        wanted = ids.fill_null(-1).to_numpy()
        places = np.searchsorted(self.ids, wanted).clip(max=len(self.ids) - 1)
        return self.texts.take(pa.array(places, mask=self.ids[places] != wanted))


class ProjectSource:
    """Good for one pass. The queries run now, and leave nothing open in the database however slowly it is read.

    What `needs` does not ask for is not gathered, and comes out null or empty.
    """

    def __init__(self, project: Project, needs: Needs = Needs.ALL, *, progress: bool = False) -> None:
        self.name = project.name
        self.language = project.language
        self.origin = DEMO if project.is_demo else ""
        self.acts: Sequence[str] = act_names(project)
        utterances = project.utterances.live() if Needs.TREES in needs else project.utterances.none()
        judgments = project.judgments.counted() if Needs.LABELS in needs else project.judgments.none()
        with frozen():
            # First, so that the database is at work while the rest is gathered.
            self.rows = _copy_trees(utterances, Needs.DETAILS in needs, project.tagger_id)
            # For each column that is looked up: the column of ids, and the texts.
            self.lookups = {"topic": ("topic_id", Lookup.read(project.topics.all(), "name"))}
            if Needs.DETAILS in needs:
                self.lookups["author"] = "author_id", Lookup.read(project.workers.all(), "pseudonym")
            if Needs.ACTS in needs and (project.judgments.exists() or project.rulings.exists()):
                self.lookups["act"] = "id", _consensus(project)
            self.labels = copy_out(
                judgments.order_by("utterance__root_id", "utterance_id", "id").values_list(*LABEL_COLUMNS.values()),
                pa.schema(dict.fromkeys(LABEL_COLUMNS, TEXT)),
            )
            if progress:
                self.rows = counted(self.rows, "Exporting utterances", utterances.count())
                self.labels = counted(self.labels, "Exporting labels", judgments.count())

    def forests(self) -> Iterator[Forest]:
        for rows in whole_trees(self.rows):
            parents = parent_rows(rows["id"], rows["parent_id"])
            columns = {
                **dict.fromkeys(STORED_UTTERANCES.names, pa.nulls(rows.num_rows, TEXT)),
                **dict(zip(rows.schema.names, rows.columns, strict=True)),
                **{name: lookup(rows[ids]) for name, (ids, lookup) in self.lookups.items()},
                "id": rows["key"],
                "parent_id": rows["key"].take(pa.array(parents, mask=parents < 0)),
            }
            yield Forest(pa.record_batch(columns, schema=STORED_UTTERANCES), parents)

    def label_batches(self) -> Iterator[pa.RecordBatch]:
        return self.labels


def _consensus(project: Project) -> Lookup:
    # SciPy is slow to import, and only an export with acts needs it.
    from crowd.agreement.consensus import consensus_acts

    return Lookup.of(consensus_acts(project))


def _copy_trees(utterances: QuerySet, details: bool, tagger_id: int | None) -> Iterator[pa.RecordBatch]:
    columns = dict(TREE_COLUMNS)
    if details:
        columns.update(speaker=TEXT, author_id=NUMBER)
    if details and tagger_id:
        tags = FilteredRelation("predictions", condition=Q(predictions__model=tagger_id))
        utterances = utterances.alias(tag=tags).annotate(predicted_act=F("tag__act"))
        columns.update(predicted_act=TEXT)
    return copy_out_meanwhile(utterances.order_by("root_id", "id").values_list(*columns), pa.schema(columns))
