"""JSON Lines. A JSON library encodes the values and Arrow joins them, so no Python object is made for a row."""

import json
from collections.abc import Callable, Iterable, Iterator

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.writing.text import joined_bytes

# JSON allows these bare, but many readers would split a line at them.
LINE_BREAKS = {character.encode(): b"\\u%04x" % ord(character) for character in "\x85\u2028\u2029"}

# Gives a JSON array with each value on an indented line of its own, so that one call encodes a whole column.
Dump = Callable[[list], bytes]
SEPARATORS = (",\n  ", ":")


def _dump_utf8(values: list) -> bytes:
    lines = orjson.dumps(values, default=str, option=orjson.OPT_INDENT_2)
    if not lines.isascii():
        for bare, escaped in LINE_BREAKS.items():
            lines = lines.replace(bare, escaped)
    return lines


def _dump_ascii(values: list) -> bytes:
    return f"[\n  {json.dumps(values, separators=SEPARATORS)[1:-1]}\n]".encode()


def jsonl_chunks(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> Iterator[bytes]:
    return map(json_lines, batches)


def json_lines(batch: pa.RecordBatch, *, ascii_only: bool = False) -> bytes:
    if not batch.num_rows:
        return b""
    return joined_bytes(_objects(batch.schema.names, batch.columns, _dump_ascii if ascii_only else _dump_utf8, "}\n"))


def as_json(values: pa.Array, dump: Dump = _dump_utf8) -> pa.StringArray:
    """The JSON text of each value. Lists and structs may hold nulls, but not be null."""
    if not len(values):
        return pa.array([], pa.string())
    if pa.types.is_dictionary(values.type):
        if len(values.dictionary) > 2 * len(values):
            return as_json(values.dictionary_decode(), dump)
        return as_json(values.dictionary, dump).take(values.indices)
    if pa.types.is_list(values.type):
        items = pa.ListArray.from_arrays(values.offsets, as_json(values.values, dump))
        return pc.binary_join_element_wise("[", pc.binary_join(items, ","), "]", "")
    if pa.types.is_struct(values.type):
        return _objects(values.type.names, values.flatten(), dump, "}")
    return pc.split_pattern(pa.array([dump(values.to_pylist())[4:-2]]), SEPARATORS[0]).values.view(pa.string())


def _objects(names: list[str], columns: list[pa.Array], dump: Dump, end: str) -> pa.StringArray:
    parts: list[pa.Array | str] = []
    for name, column in zip(names, columns, strict=True):
        parts += [("," if parts else "{") + json.dumps(name) + ":", as_json(column, dump)]
    return pc.binary_join_element_wise(*parts, end, "")
