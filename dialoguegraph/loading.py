"""From a path to a corpus."""

import zipfile
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.corpus import Corpus
from dialoguegraph.errors import Refused
from dialoguegraph.reading import read_labels, read_utterances
from dialoguegraph.schemas import LABELS, STORED_UTTERANCES, TEXT
from dialoguegraph.snapshot import MANIFEST, read_snapshot

# The rater that a file's `act` column stands for.
FILE_RATER = "file"


def load_corpus(path: Path, language: str) -> Corpus:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if MANIFEST in archive.namelist():
                return read_snapshot(zipfile.Path(archive))
    elif path.is_dir() and not any(path.glob("utterances.json*")):
        return read_snapshot(path)
    return _corpus_of(read_utterances(path, language=language), path.name.partition(".")[0], language)


def with_labels(corpus: Corpus, path: Path) -> Corpus:
    """The corpus with a file's labels, and with their consensus as `act`."""
    from dialoguegraph.agreement import consensus

    labels = read_labels(path, corpus.language).select(LABELS.names)
    ids = corpus.utterances["id"]
    if strays := labels["task"].filter(pc.invert(pc.is_in(labels["task"], value_set=ids))):
        raise Refused(f"{path.name} labels {strays[0].as_py()!r}, but no utterance has that id.")
    agreed = consensus(labels)
    acts = agreed["label"].take(pc.index_in(ids, value_set=agreed["task"]))
    utterances = corpus.utterances.set_column(STORED_UTTERANCES.get_field_index("act"), "act", acts)
    return replace(corpus, utterances=utterances, labels=labels, acts=_acts(labels))


def _acts(labels: pa.Table) -> list[str]:
    return sorted(pc.unique(labels["label"]).to_pylist())


def _corpus_of(table: pa.Table, name: str, language: str) -> Corpus:
    table = table.append_column("predicted_act", pa.nulls(table.num_rows, TEXT))
    table = table.append_column("can_end", pa.repeat(True, table.num_rows))
    labelled = table.select(["id", "act"]).drop_null()
    labels = pa.table([labelled["id"], pa.repeat(FILE_RATER, labelled.num_rows), labelled["act"]], schema=LABELS)
    return Corpus(table.select(STORED_UTTERANCES.names).cast(STORED_UTTERANCES), labels, name, language, _acts(labels))
