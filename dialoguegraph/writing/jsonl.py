"""JSON Lines. orjson encodes the values and Arrow joins them, so no Python object is made for a row."""

from collections.abc import Iterable, Iterator

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.writing.text import joined_bytes

# JSON allows these bare, but many readers would split a line at them.
LINE_BREAKS = {character.encode(): b"\\u%04x" % ord(character) for character in "\x85\u2028\u2029"}


def jsonl_chunks(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> Iterator[bytes]:
    for batch in batches:
        if batch.num_rows:
            yield joined_bytes(_objects(schema.names, batch.columns, end="}\n"))


def as_json(values: pa.Array) -> pa.StringArray:
    """The JSON text of each value. Lists and structs may hold nulls, but not be null."""
    if pa.types.is_dictionary(values.type):
        if len(values.dictionary) > len(values):
            return as_json(values.dictionary_decode())
        return as_json(values.dictionary).take(values.indices)
    if pa.types.is_list(values.type):
        items = pa.ListArray.from_arrays(values.offsets, as_json(values.values))
        return pc.binary_join_element_wise("[", pc.binary_join(items, ","), "]", "")
    if pa.types.is_struct(values.type):
        return _objects(values.type.names, values.flatten())
    return _scalars(values)


def _objects(names: list[str], columns: list[pa.Array], end: str = "}") -> pa.StringArray:
    parts = []
    for name, column in zip(names, columns, strict=True):
        parts += [("," if parts else "{") + orjson.dumps(name).decode() + ":", as_json(column)]
    return pc.binary_join_element_wise(*parts, end, "")


def _scalars(values: pa.Array) -> pa.StringArray:
    if not len(values):
        return pa.array([], pa.string())
    # Indenting puts each value on a line of its own, so one call encodes them all.
    lines = orjson.dumps(values.to_pylist(), default=str, option=orjson.OPT_INDENT_2)
    for bare, escaped in LINE_BREAKS.items():
        lines = lines.replace(bare, escaped)
    return pc.split_pattern(pa.array([lines[4:-2]]), ",\n  ").values.view(pa.string())
