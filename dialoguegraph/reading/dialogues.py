"""Dialogues in any supported format, as the utterance table."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.errors import Refused
from dialoguegraph.import_formats import FORMATS
from dialoguegraph.reading.arranging import arrange
from dialoguegraph.reading.chat import read_chat
from dialoguegraph.reading.convokit import read_convokit, read_convokit_folder
from dialoguegraph.reading.headers import fold
from dialoguegraph.reading.oasst import read_oasst
from dialoguegraph.reading.parquet import column_names
from dialoguegraph.reading.records import records_of
from dialoguegraph.reading.rows import Rows, map_distinct, positions
from dialoguegraph.reading.source import Kind, Source, load
from dialoguegraph.reading.spelling import composed, unify
from dialoguegraph.reading.utterance_table import read_utterance_table
from dialoguegraph.splits import TEST, TRAIN, VALIDATION

READERS: dict[str, Callable[[Source, str], Rows]] = {
    "table": read_utterance_table,
    "oasst": read_oasst,
    "convokit": read_convokit,
    "chat": read_chat,
}
COLUMNS = ["id", "parent_id", "text", "topic", "speaker", "split", "act", "author"]
SPLIT_SPELLINGS = {
    **dict.fromkeys(["train", "training", "trn"], TRAIN),
    **dict.fromkeys(["validation", "valid", "val", "dev", "development", "devel"], VALIDATION),
    **dict.fromkeys(["test", "testing", "tst"], TEST),
}


def read_utterances(path: Path | str, format: str | None = None, language: str = "en") -> pa.Table:
    """The columns id, parent_id, text, topic, speaker, split, act, author and depth: tree by tree, parents first.

    `format` is one of `FORMATS`, recognised from the file by default. Speakers and splits are filled in.
    """
    return arrange(unify(utterance_rows(path, format, language), "act")).rows.table


def utterance_rows(path: Path | str, format: str | None, language: str) -> Rows:
    """The utterances as the file gives them, each sound by itself and with an id of its own."""
    if format is not None and format not in FORMATS:
        raise Refused(f"The format must be one of {', '.join(FORMATS)}.", field="format")
    if Path(path).is_dir():
        format, rows = "convokit", read_convokit_folder(Path(path))
    else:
        source = load(path)
        format = format or _recognise(source)
        rows = READERS[format](source, language)
    if not len(rows):
        raise Refused(
            " ".join(["The file holds no utterances.", *(rows.notes or ["It is empty, or has only a header."])])
        )
    rows = rows.with_names(*(name for name in COLUMNS if name != "text"))
    rows.require("id", "text")
    first = positions(rows["id"], rows["id"])
    rows.refuse_any(
        first != np.arange(len(rows)),
        lambda at: f"the id {rows.value('id', at)} is repeated: {rows.place(first[at])} has it too.",
    )
    rows = rows.with_columns(split=_splits(rows), topic=composed(rows["topic"]), act=composed(rows["act"]))
    table = pa.table({name: rows[name] for name in COLUMNS})
    return replace(rows, table=table, form=f"{FORMATS[format]}, from {rows.form}")


def _recognise(source: Source) -> str:
    match source.kind:
        case Kind.ARCHIVE:
            return "convokit"
        case Kind.JSON:
            names = set(next(records_of(source.data), (None, {}))[1])
        case Kind.PARQUET:
            names = set(column_names(source.data))
        case _:
            return "table"
    if {"message_tree_id", "prompt"} <= names or {"message_id", "role"} <= names:
        return "oasst"
    if "text" not in names and names & {"messages", "prompt"}:
        return "chat"
    if source.kind is Kind.JSON and names & {"reply_to", "reply-to"} and names & {"conversation_id", "root"}:
        return "convokit"
    return "table"


def _splits(rows: Rows) -> pa.ChunkedArray:
    splits = map_distinct(rows["split"], lambda name: SPLIT_SPELLINGS.get(fold(name)))
    rows.refuse_any(
        pc.and_(rows["split"].is_valid(), splits.is_null()),
        lambda at: f"the split {rows.value('split', at)} is not train, validation or test.",
    )
    return splits
