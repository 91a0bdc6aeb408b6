"""The utterance table, with parents or as linear dialogues."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.errors import Refused
from dialoguegraph.reading.headers import Wanted
from dialoguegraph.reading.rows import Rows, positions
from dialoguegraph.reading.source import Source
from dialoguegraph.reading.tables import read_table

WANTED = Wanted(
    required=["text|utterance"],
    optional=[
        "id|utterance_id|message_id",
        "parent_id|parent|reply_to",
        "dialogue_id|dialog_id|conversation_id|conv_id|dialogue|dialog|conversation",
        *("topic", "speaker", "split", "act", "author"),
    ],
)


def read_utterance_table(source: Source, language: str) -> Rows:
    rows = read_table(source, WANTED, language)
    if not len(rows):
        return rows
    if "dialogue_id" in rows and rows["parent_id"].null_count == len(rows):
        return _link_in_order(rows.with_names("dialogue_id"))
    if "id" in rows and "parent_id" in rows:
        return rows.with_columns(parent_id=_without_decimal_point(rows["parent_id"], rows["id"]))
    raise Refused(
        "The file does not say which utterance replies to which. "
        "It needs the columns id and parent_id, or dialogue_id for linear dialogues in row order."
    )


def _without_decimal_point(parents: pa.ChunkedArray, ids: pa.ChunkedArray) -> pa.ChunkedArray:
    """A data frame saves the parent 12 as 12.0, because the roots' blanks make the column one of floats."""
    if not pc.any(pc.ends_with(parents, ".0")).as_py():
        return parents
    whole = pc.replace_substring_regex(parents, r"^(\d+)\.0$", r"\1")
    return pc.if_else((positions(parents, ids) < 0) & (positions(whole, ids) >= 0), whole, parents)


def _link_in_order(rows: Rows) -> Rows:
    """Each row replies to the one before it in its dialogue. Without ids, turn 2 of dialogue 7 is `7-2`."""
    rows.require("dialogue_id")
    dialogues = positions(rows["dialogue_id"], rows["dialogue_id"])
    order = np.argsort(dialogues, kind="stable")
    turns, previous = np.empty_like(order), np.empty_like(order)
    turns[order] = np.arange(len(rows)) - np.searchsorted(dialogues[order], dialogues[order])
    previous[order] = np.roll(order, 1)
    numbered = pc.binary_join_element_wise(rows["dialogue_id"], pa.array(turns).cast(pa.string()), "-")
    ids = pc.coalesce(rows["id"], numbered)
    return rows.with_columns(id=ids, parent_id=ids.take(pa.array(previous, mask=turns == 0)))
