"""A folder that `datasets.load_dataset` opens and the Hub shows: one config for each kind, one file for each split."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from dialoguegraph import samples
from dialoguegraph.errors import Refused
from dialoguegraph.forest import Forest
from dialoguegraph.selection import Selection
from dialoguegraph.source import SCHEMAS, Source
from dialoguegraph.splits import SPLITS
from dialoguegraph.topic_pairs import topic_pairs
from dialoguegraph.writing.card import data_file, dataset_card
from dialoguegraph.writing.parquet import ParquetOutput


def write_huggingface(source: Source, selection: Selection, seed: int, folder: Path) -> int:
    """Returns the number of utterances."""
    # A file is opened at its first row: `datasets` refuses a split that has none.
    files: dict[tuple[str, str], ParquetOutput] = {}

    def write(kind: str, batch: pa.RecordBatch) -> None:
        for split in SPLITS:
            if (rows := Selection(split).rows(batch, SCHEMAS[kind])).num_rows:
                if (kind, split) not in files:
                    (folder / kind).mkdir(exist_ok=True)
                    files[kind, split] = ParquetOutput(folder / data_file(kind, split), SCHEMAS[kind])
                files[kind, split].write(rows)

    def written_on_the_way() -> Iterator[Forest]:
        for forest in source.forests():
            write("utterances", forest.utterances.filter(selection.mask(forest.utterances)))
            for kind, sample in (("pairs", samples.pairs), ("paths", samples.paths)):
                for batch in sample(forest, selection):
                    write(kind, batch)
            yield forest

    for batch in topic_pairs(written_on_the_way(), selection, seed):
        write("topic-pairs", batch)
    for batch in source.label_batches():
        write("labels", batch.filter(selection.mask(batch)))
    for output in files.values():
        output.close()
    if not files:
        raise Refused("There are no utterances to export, and a dataset cannot be empty.")
    card = dataset_card(source, selection, seed, {key: output.rows for key, output in files.items()})
    (folder / "README.md").write_text(card, encoding="utf-8")
    return sum(output.rows for (kind, _), output in files.items() if kind == "utterances")
