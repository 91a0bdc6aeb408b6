"""JSON Lines. A JSON library encodes the values and Arrow joins them, so no Python object is made for a row."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.writing.text import joined_bytes, raw_bytes

ENCODERS = 2
# JSON allows these bare, but many readers would split a line at them.
LINE_BREAKS = {character.encode(): b"\\u%04x" % ord(character) for character in "\x85\u2028\u2029"}

# Texts to be joined row by row. A str is the same in every row.
Pieces = list[pa.Array | str]


def jsonl_chunks(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> Iterator[bytes]:
    """Arrow lets go of the interpreter while it works, so one batch is encoded while the next is being made."""
    with ThreadPoolExecutor(ENCODERS) as encoders:
        pending: deque[Future[bytes]] = deque()
        for batch in batches:
            pending.append(encoders.submit(json_lines, batch))
            if len(pending) > ENCODERS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def json_lines(batch: pa.RecordBatch, *, ascii_only: bool = False) -> bytes:
    if not batch.num_rows:
        return b""
    return joined_bytes(_joined([*_object(batch.schema.names, batch.columns, ascii_only), "\n"]))


def as_json(values: pa.Array, ascii_only: bool = False) -> pa.StringArray:
    """The JSON text of each value. Lists and structs may hold nulls, but not be null."""
    return _joined(_pieces(values, ascii_only)) if len(values) else pa.array([], pa.string())


def escape_line_breaks(encoded: bytes) -> bytes:
    for bare, escaped in LINE_BREAKS.items():
        encoded = encoded.replace(bare, escaped)
    return encoded


def _pieces(values: pa.Array, ascii_only: bool) -> Pieces:
    if pa.types.is_dictionary(values.type):
        if len(values.dictionary) > len(values):
            return _pieces(values.dictionary_decode(), ascii_only)
        return [as_json(values.dictionary, ascii_only).take(values.indices)]
    if pa.types.is_list(values.type):
        items = pa.ListArray.from_arrays(values.offsets, as_json(values.values, ascii_only))
        return ["[", pc.binary_join(items, ","), "]"]
    if pa.types.is_struct(values.type):
        return _object(values.type.names, values.flatten(), ascii_only)
    if pa.types.is_string(values.type):
        quoted = ['"', _escaped(values, ascii_only), '"']
        return [_joined(quoted).fill_null("null")] if values.null_count else quoted
    if pa.types.is_integer(values.type):
        return [values.cast(pa.string()).fill_null("null")]
    return [pa.array([orjson.dumps(value, default=str) for value in values.to_pylist()], pa.string())]


def _object(names: list[str], columns: list[pa.Array], ascii_only: bool) -> Pieces:
    pieces: Pieces = []
    for name, column in zip(names, columns, strict=True):
        pieces += ["," if pieces else "{", json.dumps(name), ":", *_pieces(column, ascii_only)]
    return [*pieces, "}"]


def _joined(pieces: Pieces) -> pa.StringArray:
    merged: Pieces = []
    for piece in pieces:
        if merged and isinstance(merged[-1], str) and isinstance(piece, str):
            merged[-1] += piece
        else:
            merged.append(piece)
    return merged[0] if len(merged) == 1 else pc.binary_join_element_wise(*merged, "")


def _escaped(texts: pa.StringArray, ascii_only: bool) -> pa.StringArray:
    """What goes between the quotes. Most texts are that already, and only the others go through Python."""
    offsets, data = raw_bytes(texts)
    # 0xC2 and 0xE2 start the LINE_BREAKS, among other characters.
    beyond_ascii = data > 0x7E if ascii_only else (data | 0x20) == 0xE2
    places = np.flatnonzero((data < 0x20) | (data == ord('"')) | (data == ord("\\")) | beyond_ascii)
    if not len(places):
        return texts
    mask = np.diff(np.searchsorted(places, offsets)) > 0
    special = texts.filter(mask).fill_null("").to_pylist()
    lines = "\n".join(map(json.dumps, special)).encode() if ascii_only else b"\n".join(map(orjson.dumps, special))
    return pc.replace_with_mask(texts, mask, pa.array(escape_line_breaks(lines)[1:-1].split(b'"\n"'), pa.string()))
