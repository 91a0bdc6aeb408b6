"""A corpus in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.forest import Forest, parent_rows, whole_trees
from dialoguegraph.schemas import LABELS
from dialoguegraph.selection import Selection
from dialoguegraph.source import SCHEMAS, rows_of

BATCH_ROWS = 20_000


@dataclass(eq=False)
class Corpus:
    """Utterances, tree by tree and parents first, with people's labels. `acts` names the scheme's acts in order."""

    utterances: pa.Table = field(repr=False)
    labels: pa.Table = field(repr=False, default_factory=LABELS.empty_table)
    name: str = "corpus"
    language: str = "en"
    acts: Sequence[str] = ()

    def __len__(self) -> int:
        return self.utterances.num_rows

    @cached_property
    def parents(self) -> np.ndarray:
        """The row of each utterance's parent, and -1 for a root."""
        return parent_rows(self.utterances["id"], self.utterances["parent_id"])

    def pairs(self, *, split: str | None = None, topic: str | None = None) -> pa.Table:
        """One row per edge, breadth first within each tree."""
        return self._table("pairs", Selection(split, topic))

    def paths(self, *, split: str | None = None, topic: str | None = None) -> pa.Table:
        """One row per complete dialogue, depth first."""
        return self._table("paths", Selection(split, topic))

    def topic_pairs(self, seed: int = 0, *, split: str | None = None, topic: str | None = None) -> pa.Table:
        """Each edge with label 1, and its context with a reply from another topic with label 0."""
        return self._table("topic-pairs", Selection(split, topic), seed)

    def forests(self) -> Iterator[Forest]:
        start = 0
        for batch in whole_trees(self.utterances.to_batches(BATCH_ROWS)):
            parents = self.parents[start : start + batch.num_rows]
            yield Forest(batch, np.where(parents < 0, parents, parents - start))
            start += batch.num_rows

    def label_batches(self) -> Iterator[pa.RecordBatch]:
        rows = pc.index_in(self.labels["task"], value_set=self.utterances["id"])
        labels = self.labels
        for column in ("split", "topic"):
            labels = labels.append_column(column, self.utterances[column].take(rows))
        return iter(labels.to_batches(BATCH_ROWS))

    def _table(self, kind: str, selection: Selection, seed: int = 0) -> pa.Table:
        schema = SCHEMAS[kind]
        return pa.Table.from_batches((batch.cast(schema) for batch in rows_of(self, kind, selection, seed)), schema)
