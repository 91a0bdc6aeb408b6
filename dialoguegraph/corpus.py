"""A corpus in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.errors import Refused
from dialoguegraph.forest import Forest, parent_rows, whole_trees
from dialoguegraph.schemas import LABELS, UTTERANCES
from dialoguegraph.selection import Selection
from dialoguegraph.source import SCHEMAS, rows_of
from dialoguegraph.splits import SPLITS
from dialoguegraph.writing.catalogue import Export, format_of
from dialoguegraph.writing.exporting import save_export

if TYPE_CHECKING:
    import networkx

    from dialoguegraph.agreement import Report

BATCH_ROWS = 20_000


@dataclass(eq=False)
class Corpus:
    """Utterances, tree by tree and parents first, with people's labels. `acts` names the scheme's acts in order."""

    utterances: pa.Table = field(repr=False)
    labels: pa.Table = field(repr=False, default_factory=LABELS.empty_table)
    name: str = "corpus"
    language: str = "en"
    acts: Sequence[str] = ()
    origin: str = ""

    def __len__(self) -> int:
        return self.utterances.num_rows

    @cached_property
    def parents(self) -> np.ndarray:
        """The row of each utterance's parent, and -1 for a root."""
        return parent_rows(self.utterances["id"], self.utterances["parent_id"])

    def pairs(self, *, split: str | None = None, topic: str | None = None) -> pa.Table:
        """One row per edge, breadth first within each tree."""
        return self._table("pairs", self._select(split, topic))

    def paths(self, *, split: str | None = None, topic: str | None = None) -> pa.Table:
        """One row per complete dialogue, depth first."""
        return self._table("paths", self._select(split, topic))

    def topic_pairs(self, seed: int = 0, *, split: str | None = None, topic: str | None = None) -> pa.Table:
        """Each edge with label 1, and its context with a reply from another topic with label 0."""
        return self._table("topic-pairs", self._select(split, topic), seed)

    def splits(self) -> dict[str, pa.Table]:
        """The utterances of train, validation and test."""
        return {split: self.utterances.filter(Selection(split).mask(self.utterances)) for split in SPLITS}

    def agreement(self) -> "Report":
        """How far the raters of `labels` agree."""
        from dialoguegraph.agreement import measure

        return measure(self._placed_labels())

    def to_networkx(self) -> "networkx.DiGraph":
        """A node for each utterance, with its columns as attributes, and an edge to each of its replies."""
        import networkx

        graph = networkx.DiGraph(name=self.name)
        for batch in self.utterances.select(UTTERANCES.names).to_batches(BATCH_ROWS):
            for row in batch.to_pylist():
                node, parent = row.pop("id"), row.pop("parent_id")
                # networkx cannot write None to a file.
                graph.add_node(node, **{name: value for name, value in row.items() if value is not None})
                if parent is not None:
                    graph.add_edge(parent, node)
        return graph

    def export(
        self,
        kind: str,
        path: str | PathLike[str],
        *,
        format: str | None = None,
        split: str | None = None,
        topic: str | None = None,
        seed: int = 0,
    ) -> None:
        """Write what the `export` command writes."""
        self._select(split, topic)
        save_export(self, Export(kind, format or format_of(Path(path), kind), split, topic, seed), Path(path))

    def forests(self) -> Iterator[Forest]:
        start = 0
        for batch in whole_trees(self.utterances.to_batches(BATCH_ROWS)):
            parents = self.parents[start : start + batch.num_rows]
            yield Forest(batch, np.where(parents < 0, parents, parents - start))
            start += batch.num_rows

    def label_batches(self) -> Iterator[pa.RecordBatch]:
        return iter(self._placed_labels().to_batches(BATCH_ROWS))

    def _placed_labels(self) -> pa.Table:
        rows = pc.index_in(self.labels["task"], value_set=self.utterances["id"])
        labels = self.labels
        for column in ("split", "topic"):
            labels = labels.append_column(column, self.utterances[column].take(rows))
        return labels

    def _select(self, split: str | None, topic: str | None) -> Selection:
        if topic is not None and not Selection(topic=topic).mask(self.utterances).any():
            raise Refused(f"The corpus has no topic called {topic!r}.", field="topic")
        return Selection(split, topic)

    def _table(self, kind: str, selection: Selection, seed: int = 0) -> pa.Table:
        schema = SCHEMAS[kind]
        return pa.Table.from_batches((batch.cast(schema) for batch in rows_of(self, kind, selection, seed)), schema)
