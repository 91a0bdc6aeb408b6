"""Carrying out an export, as a stream of bytes or to a path."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from dialoguegraph.selection import Selection
from dialoguegraph.source import SCHEMAS, Source, rows_of
from dialoguegraph.writing.archive import zip_chunks
from dialoguegraph.writing.catalogue import KINDS, Export
from dialoguegraph.writing.chat import knover_chunks, trl_chunks
from dialoguegraph.writing.convokit import write_convokit
from dialoguegraph.writing.graphml import graphml_chunks
from dialoguegraph.writing.huggingface import write_huggingface
from dialoguegraph.writing.tables import WRITERS
from dialoguegraph.writing.whole import save_chunks, whole_folder

STREAMS = {"trl": trl_chunks, "knover": knover_chunks, "graphml": graphml_chunks}


def export_chunks(source: Source, export: Export) -> Iterator[bytes]:
    """The export as one file, piece by piece. A folder is zipped."""
    selection = Selection(export.split, export.topic)
    if export.kind in SCHEMAS:
        yield from WRITERS[export.format](rows_of(source, export.kind, selection, export.seed), SCHEMAS[export.kind])
    elif export.kind in STREAMS:
        yield from STREAMS[export.kind](source.forests(), selection)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            _write_folder(source, export, Path(scratch))
            yield from zip_chunks(Path(scratch))


def save_export(source: Source, export: Export, path: Path) -> None:
    """Write the export, whole or not at all. A folder is zipped only if the name ends in `.zip`."""
    if KINDS[export.kind].is_folder and path.suffix.lower() != ".zip":
        with whole_folder(path) as draft:
            _write_folder(source, export, draft)
    else:
        save_chunks(export_chunks(source, export), path)


def _write_folder(source: Source, export: Export, folder: Path) -> None:
    selection = Selection(export.split, export.topic)
    if export.kind == "huggingface":
        write_huggingface(source, selection, export.seed, folder)
    else:
        write_convokit(source, selection, folder)
