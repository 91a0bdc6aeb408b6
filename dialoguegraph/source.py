"""What an export reads from, and the five kinds of rows that it gives. A source is a loaded corpus or a database."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import pyarrow as pa

from dialoguegraph import samples, schemas
from dialoguegraph.forest import Forest
from dialoguegraph.selection import Selection
from dialoguegraph.topic_pairs import topic_pairs

SCHEMAS = {
    "utterances": schemas.UTTERANCES,
    "pairs": schemas.PAIRS,
    "paths": schemas.PATHS,
    "topic-pairs": schemas.TOPIC_PAIRS,
    "labels": schemas.LABELS,
}


class Source(Protocol):
    name: str
    language: str
    # Where the data comes from, if a reader must be told.
    origin: str
    acts: Sequence[str]

    def forests(self) -> Iterator[Forest]:
        """Every tree, a few at a time and always in the same order."""

    def label_batches(self) -> Iterator[pa.RecordBatch]:
        """People's labels, each with the `split` and `topic` of its utterance."""


def rows_of(source: Source, kind: str, selection: Selection, seed: int = 0) -> Iterator[pa.RecordBatch]:
    """Batches that can be cast to `SCHEMAS[kind]`."""
    match kind:
        case "utterances":
            return (selection.rows(forest.utterances, SCHEMAS[kind]) for forest in source.forests())
        case "pairs":
            return (batch for forest in source.forests() for batch in samples.pairs(forest, selection))
        case "paths":
            return (batch for forest in source.forests() for batch in samples.paths(forest, selection))
        case "topic-pairs":
            return topic_pairs(source.forests(), selection, seed)
        case "labels":
            return (selection.rows(batch, SCHEMAS[kind]) for batch in source.label_batches())
    raise KeyError(kind)
