"""What an export reads from, and the five kinds of rows that it gives. A source is a loaded corpus or a database."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import pyarrow as pa

from dialoguegraph import samples, schemas
from dialoguegraph.errors import Refused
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
    acts: Sequence[str]

    def forests(self) -> Iterator[Forest]:
        """Every tree, a few at a time and always in the same order."""

    def label_batches(self, selection: Selection) -> Iterator[pa.RecordBatch]:
        """People's labels of the selected utterances."""


def rows_of(source: Source, kind: str, selection: Selection, seed: int = 0) -> Iterator[pa.RecordBatch]:
    """Batches that can be cast to `SCHEMAS[kind]`."""
    match kind:
        case "utterances":
            batches = (forest.utterances for forest in source.forests())
            return (batch.select(SCHEMAS[kind].names).filter(selection.mask(batch)) for batch in batches)
        case "pairs":
            return (batch for forest in source.forests() for batch in samples.pairs(forest, selection))
        case "paths":
            return (batch for forest in source.forests() for batch in samples.paths(forest, selection))
        case "topic-pairs":
            return topic_pairs(source.forests(), selection, seed)
        case "labels":
            return source.label_batches(selection)
    raise Refused(f"There is no kind of export called {kind!r}. Choose from {', '.join(SCHEMAS)}.", field="kind")
