"""From a path to a corpus."""

import zipfile
from os import PathLike
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.corpus import Corpus
from dialoguegraph.reading import read_utterances
from dialoguegraph.schemas import LABELS, STORED_UTTERANCES, TEXT
from dialoguegraph.snapshot import MANIFEST, read_snapshot

# The rater that a file's `act` column stands for.
FILE_RATER = "file"


def load_corpus(location: str | PathLike[str], language: str) -> Corpus:
    path = Path(location)
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if MANIFEST in archive.namelist():
                return read_snapshot(zipfile.Path(archive))
    elif path.is_dir() and not any(path.glob("utterances.json*")):
        return read_snapshot(path)
    return _corpus_of(read_utterances(path, language=language), path.name.partition(".")[0], language)


def _corpus_of(table: pa.Table, name: str, language: str) -> Corpus:
    table = table.append_column("predicted_act", pa.nulls(table.num_rows, TEXT))
    table = table.append_column("can_end", pa.repeat(True, table.num_rows))
    labelled = table.select(["id", "act"]).drop_null()
    labels = pa.table([labelled["id"], pa.repeat(FILE_RATER, labelled.num_rows), labelled["act"]], schema=LABELS)
    acts = sorted(pc.unique(labels["label"]).to_pylist())
    return Corpus(table.select(STORED_UTTERANCES.names).cast(STORED_UTTERANCES), labels, name, language, acts)
