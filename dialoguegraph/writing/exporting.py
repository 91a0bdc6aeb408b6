"""Carrying out an export, as a stream of bytes or to a path."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from dialoguegraph.progress import Tally
from dialoguegraph.samples import selected_replies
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

CHATS = {"trl": trl_chunks, "knover": knover_chunks}


def export_chunks(source: Source, export: Export, tally: Tally | None = None) -> Iterator[bytes]:
    """The export as one file, piece by piece. A folder is zipped. `tally` gets what `save_export` returns."""
    selection, tally = Selection(export.split, export.topic), tally or Tally()
    if export.kind in SCHEMAS:
        rows = tally.of(rows_of(source, export.kind, selection, export.seed))
        yield from WRITERS[export.format](rows, SCHEMAS[export.kind])
    elif export.kind in CHATS:
        forests = tally.of(source.forests(), lambda forest: len(selected_replies(forest, selection)))
        yield from CHATS[export.kind](forests, selection)
    elif export.kind == "graphml":
        yield from graphml_chunks(source.forests(), selection, tally)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            tally.rows = _write_folder(source, export, Path(scratch))
            yield from zip_chunks(Path(scratch))


def save_export(source: Source, export: Export, path: Path) -> int:
    """Write the export, whole or not at all. A folder is zipped only if the name ends in `.zip`.

    Returns the number of rows, or of utterances for a folder or a graph.
    """
    if KINDS[export.kind].is_folder and path.suffix.lower() != ".zip":
        with whole_folder(path) as draft:
            return _write_folder(source, export, draft)
    save_chunks(export_chunks(source, export, tally := Tally()), path)
    return tally.rows


def _write_folder(source: Source, export: Export, folder: Path) -> int:
    selection = Selection(export.split, export.topic)
    if export.kind == "huggingface":
        return write_huggingface(source, selection, export.seed, folder)
    return write_convokit(source, selection, folder)
