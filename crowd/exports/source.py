"""A project's live data as a source for exports. It is read at one moment, and then streamed tree by tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from django.db.models import F, FilteredRelation, Q, QuerySet, TextField, Value
from tqdm import tqdm

from crowd.graph.bulk import copy_out, frozen, read_table
from crowd.labelling.scheme import act_names
from crowd.projects.models import Project
from dialoguegraph.forest import Forest, parent_rows, whole_trees
from dialoguegraph.schemas import STORED_UTTERANCES, TEXT

NUMBER = pa.int64()
ROWS = pa.schema(
    {
        **dict.fromkeys(["id", "parent_id", "topic_id", "author_id"], NUMBER),
        **dict.fromkeys(["key", "text", "speaker", "split", "predicted_act"], TEXT),
        "depth": pa.int32(),
        "can_end": pa.bool_(),
    }
)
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
        return cls.of(
            read_table(rows.order_by("id").values_list("id", column), pa.schema({"id": NUMBER, column: TEXT}))
        )

    def __call__(self, ids: pa.Array) -> pa.Array:
        if not len(self.ids):
            return pa.nulls(len(ids), TEXT)
        wanted = ids.fill_null(-1).to_numpy()
        places = np.searchsorted(self.ids, wanted).clip(max=len(self.ids) - 1)
        return self.texts.take(pa.array(places, mask=self.ids[places] != wanted))


class ProjectSource:
    """Good for one pass. The queries run now, and leave nothing open in the database however slowly it is read.

    Whatever `trees`, `acts` and `labels` do not ask for is not gathered, and comes out empty.
    """

    def __init__(
        self, project: Project, *, trees: bool = True, acts: bool = True, labels: bool = True, progress: bool = False
    ) -> None:
        self.name = project.name
        self.language = project.language
        self.origin = DEMO if project.is_demo else ""
        self.acts: Sequence[str] = act_names(project)
        utterances = project.utterances.live() if trees else project.utterances.none()
        judgments = project.judgments.counted() if labels else project.judgments.none()
        with frozen():
            self.topics = Lookup.read(project.topics.all(), "name")
            self.authors = Lookup.read(project.workers.all(), "pseudonym")
            self.consensus = _consensus(project) if acts else Lookup(np.empty(0), pa.array([], TEXT))
            self.rows = copy_out(_tree_by_tree(utterances, project.tagger_id if acts else None), ROWS)
            self.labels = copy_out(
                judgments.order_by("utterance__root_id", "utterance_id", "id").values_list(*LABEL_COLUMNS.values()),
                pa.schema(dict.fromkeys(LABEL_COLUMNS, TEXT)),
            )
            if progress:
                self.rows = _with_bar(self.rows, utterances.count(), "utterances")
                self.labels = _with_bar(self.labels, judgments.count(), "labels")

    def forests(self) -> Iterator[Forest]:
        for rows in whole_trees(self.rows):
            parents = parent_rows(rows["id"], rows["parent_id"])
            columns = {
                **dict(zip(rows.schema.names, rows.columns, strict=True)),
                "id": rows["key"],
                "parent_id": rows["key"].take(pa.array(parents, mask=parents < 0)),
                "topic": self.topics(rows["topic_id"]),
                "author": self.authors(rows["author_id"]),
                "act": self.consensus(rows["id"]),
            }
            yield Forest(pa.record_batch(columns, schema=STORED_UTTERANCES), parents)

    def label_batches(self) -> Iterator[pa.RecordBatch]:
        return self.labels


def _consensus(project: Project) -> Lookup:
    # SciPy is slow to import, and only some exports have acts.
    from crowd.agreement.consensus import consensus_acts

    return Lookup.of(consensus_acts(project))


def _tree_by_tree(utterances: QuerySet, tagger_id: int | None) -> QuerySet:
    predicted: Any = Value(None, TextField())
    if tagger_id:
        utterances = utterances.alias(tag=FilteredRelation("predictions", condition=Q(predictions__model=tagger_id)))
        predicted = F("tag__act")
    return utterances.annotate(predicted_act=predicted).order_by("root_id", "id").values_list(*ROWS.names)


def _with_bar(batches: Iterator[pa.RecordBatch], total: int, unit: str) -> Iterator[pa.RecordBatch]:
    with tqdm(total=total, desc="Exporting", unit=f" {unit}", unit_scale=True, leave=False) as bar:
        for batch in batches:
            yield batch
            bar.update(batch.num_rows)
