"""A corpus at one moment: a folder with two Parquet files, and a manifest that holds their checksums."""

import hashlib
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dialoguegraph.corpus import Corpus
from dialoguegraph.errors import Refused
from dialoguegraph.schemas import LABELS, STORED_UTTERANCES
from dialoguegraph.selection import Selection
from dialoguegraph.source import Source, rows_of
from dialoguegraph.splits import SPLITS
from dialoguegraph.writing.parquet import parquet_chunks
from dialoguegraph.writing.whole import save_chunks, whole_folder

FORMAT_VERSION = 1
MANIFEST, UTTERANCES_FILE, LABELS_FILE = "manifest.json", "utterances.parquet", "labels.parquet"


def write_snapshot(source: Source, folder: Path, *, name: str = "", project: str = "") -> dict[str, Any]:
    """Write a new snapshot folder, whole or not at all, and return its manifest."""
    counts = Counter(dict.fromkeys(["utterances", "trees", "pairs", "paths", "labels", *SPLITS], 0))

    def counted_utterances() -> Iterator[pa.RecordBatch]:
        for forest in source.forests():
            trees = int((forest.parents < 0).sum())
            counts.update(utterances=len(forest), trees=trees, pairs=len(forest) - trees, paths=int(forest.ends.sum()))
            counts.update(
                {row["values"]: row["counts"] for row in pc.value_counts(forest.utterances["split"]).to_pylist()}
            )
            yield forest.utterances

    with whole_folder(folder) as draft:
        save_chunks(parquet_chunks(counted_utterances(), STORED_UTTERANCES), draft / UTTERANCES_FILE)
        save_chunks(parquet_chunks(rows_of(source, "labels", Selection()), LABELS), draft / LABELS_FILE)
        counts["labels"] = pq.read_metadata(draft / LABELS_FILE).num_rows
        manifest = {
            "format_version": FORMAT_VERSION,
            "name": name or source.name,
            "project": project or source.name,
            "language": source.language,
            "origin": source.origin,
            "acts": list(source.acts),
            "counts": dict(counts),
            "checksums": {file: _checksum(draft / file) for file in (UTTERANCES_FILE, LABELS_FILE)},
        }
        (draft / MANIFEST).write_bytes(orjson.dumps(manifest, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    return manifest


def read_snapshot(folder: Path | zipfile.Path) -> Corpus:
    """Load a snapshot, once its files are known to be the ones that were written."""
    try:
        manifest = orjson.loads((folder / MANIFEST).read_bytes())
        if manifest["format_version"] != FORMAT_VERSION:
            raise Refused(f"The snapshot {folder} has a format that needs a newer DialogueGraph.")
        for file in (UTTERANCES_FILE, LABELS_FILE):
            if _checksum(folder / file) != manifest["checksums"][file]:
                raise Refused(f"{folder / file} does not match its checksum: it was changed or not copied whole.")
        about = {key: manifest[key] for key in ("name", "language", "acts", "origin")}
    except (OSError, zipfile.BadZipFile) as error:
        raise Refused(f"The snapshot {folder} cannot be read: {error}") from error
    except (orjson.JSONDecodeError, KeyError, TypeError) as error:
        raise Refused(f"{folder / MANIFEST} is not a snapshot's manifest.") from error
    return Corpus(_read(folder / UTTERANCES_FILE), _read(folder / LABELS_FILE), **about)


def _read(path: Path | zipfile.Path) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(path.read_bytes())).read()


def _checksum(path: Path | zipfile.Path) -> str:
    with path.open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"  # type: ignore[call-overload]
