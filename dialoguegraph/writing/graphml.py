"""GraphML, written tree by tree. networkx would need the whole graph, and its XML, in memory."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.forest import Forest
from dialoguegraph.progress import Tally
from dialoguegraph.schemas import TEXT, UTTERANCES
from dialoguegraph.selection import Selection
from dialoguegraph.writing.text import joined_bytes

ATTRIBUTES = {name: "int" if name == "depth" else "string" for name in UTTERANCES.names[2:]}
# A parser would turn bare white space in an id, and a bare carriage return anywhere, into something else.
ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;", "\n": "&#10;", "\t": "&#9;"}
NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"


def graphml_chunks(forests: Iterable[Forest], selection: Selection, tally: Tally) -> Iterator[bytes]:
    """The selected utterances and their ancestors, each with an edge from its parent."""
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for name, kind in ATTRIBUTES.items():
        yield f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>\n'.encode()
    yield b'<graph edgedefault="directed">\n'
    for forest in forests:
        rows = forest.utterances.filter(forest.with_ancestors(selection.mask(forest.utterances)))
        tally.rows += rows.num_rows
        if rows.num_rows:
            yield joined_bytes(_elements(rows))
    yield b"</graph>\n</graphml>\n"


def _elements(rows: pa.RecordBatch) -> pa.Array:
    ids = _escaped(rows["id"])
    data = [_joined(f'<data key="{name}">', _escaped(rows[name]), "</data>") for name in ATTRIBUTES]
    edges = _joined('<edge source="', _escaped(rows["parent_id"]), '" target="', ids, '"/>\n')
    return _joined('<node id="', ids, '">', *data, "</node>\n", edges)


def _joined(*parts: pa.Array | str) -> pa.Array:
    """Empty in the rows where a part is null."""
    return pc.binary_join_element_wise(*parts, "").fill_null("")


def _escaped(values: pa.Array) -> pa.Array:
    texts = values.cast(TEXT)
    if not pc.any(pc.match_substring_regex(texts, f"[{''.join(ENTITIES)}]|{NOT_IN_XML}")).as_py():
        return texts
    for character, entity in ENTITIES.items():
        texts = pc.replace_substring(texts, character, entity)
    return pc.replace_substring_regex(texts, NOT_IN_XML, "\ufffd")
