"""Each reply with the whole dialogue before it, for TRL and for Knover. Each edge is trained once."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph import samples
from dialoguegraph.forest import Forest
from dialoguegraph.selection import Selection
from dialoguegraph.writing.jsonl import json_lines
from dialoguegraph.writing.text import joined_bytes

ROLES = pa.array(["assistant", "user"])


def trl_chunks(forests: Iterable[Forest], selection: Selection) -> Iterator[bytes]:
    """Roles alternate backwards from the reply, which is the assistant's."""
    for forest in forests:
        for replies, contexts, offsets in _replies_in_context(forest, selection):
            turns_back = np.repeat(offsets[1:], np.diff(offsets)) - np.arange(len(contexts))
            columns = {
                "prompt": _messages(forest, contexts, turns_back, offsets),
                "completion": _messages(forest, replies, np.zeros_like(replies), np.arange(len(replies) + 1)),
                "topic": samples.pick(forest, "topic", replies),
                "split": samples.pick(forest, "split", replies),
            }
            yield json_lines(pa.record_batch(columns))


def knover_chunks(forests: Iterable[Forest], selection: Selection) -> Iterator[bytes]:
    """The format has no quoting, so whatever would read as a separator is replaced."""
    yield b"src\ttgt\n"
    for forest in forests:
        texts = pc.replace_substring_regex(forest.utterances["text"], r"[\p{Cc}\x{2028}\x{2029}]+", " ")
        texts = pc.replace_substring(texts, "[SEP]", "(SEP)")
        for replies, contexts, offsets in _replies_in_context(forest, selection):
            sources = pc.binary_join(pa.ListArray.from_arrays(offsets, texts.take(contexts)), " [SEP] ")
            yield joined_bytes(pc.binary_join_element_wise(sources, "\t", texts.take(replies), "\n", ""))


def _replies_in_context(forest: Forest, selection: Selection) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    for replies in samples.batches_of_dialogues(forest, samples.selected_replies(forest, selection)):
        yield replies, *forest.dialogues(forest.parents[replies])


def _messages(forest: Forest, rows: np.ndarray, turns_back: np.ndarray, offsets: np.ndarray) -> pa.ListArray:
    roles = pa.DictionaryArray.from_arrays(turns_back % 2, ROLES)
    messages = pa.StructArray.from_arrays([roles, samples.pick(forest, "text", rows)], ["role", "content"])
    return pa.ListArray.from_arrays(offsets.astype(np.int32), messages)
