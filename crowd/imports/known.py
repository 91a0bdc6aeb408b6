"""The utterances that a file names and the project already has."""

import pyarrow as pa
import pyarrow.compute as pc

from crowd.imports import storage
from crowd.imports.people import pseudonyms_of
from crowd.projects.models import Project
from dialoguegraph.reading.rows import Rows, positions, quote
from dialoguegraph.reading.spelling import composed


def find_known(project: Project, rows: Rows) -> pa.Table:
    """Those with the id or the parent id of a row, under the file's column names. `pk` and `root` are database ids."""
    with storage.utterances_named(project, pa.chunked_array(rows["id"].chunks + rows["parent_id"].chunks)) as named:
        return storage.read_fields(
            named,
            id=("key", pa.string()),
            parent_id=("parent__key", pa.string()),
            text=("text", pa.string()),
            topic=("topic__name", pa.string()),
            speaker=("speaker", pa.string()),
            split=("split", pa.string()),
            author=("author__pseudonym", pa.string()),
            depth=("depth", pa.int32()),
            pk=("id", pa.int64()),
            root=("root_id", pa.int64()),
            turn=("turn", pa.int32()),
            hidden=("hidden", pa.bool_()),
        )


def check_same(project: Project, repeated: Rows, known: pa.Table) -> None:
    """Refuse a row that differs from the stored one. A blank says nothing, except that an utterance has no parent."""
    at = positions(repeated["id"], known["id"])
    repeated = repeated.with_columns(author=pseudonyms_of(project, repeated["author"]))
    _check_column(repeated, "parent_id", known["parent_id"].take(at))
    _check_column(repeated, "topic", composed(known["topic"]).take(at))
    for name in ("text", "speaker", "split", "author"):
        _check_column(repeated, name, known[name].take(at))


def _check_column(repeated: Rows, name: str, stored: pa.ChunkedArray) -> None:
    given = repeated[name].fill_null("") if name == "parent_id" else repeated[name]
    repeated.refuse_any(
        pc.not_equal(given, stored.fill_null("")),
        lambda at: (
            f"the project already has the id {repeated.value('id', at)} with another {name}: "
            f"{quote(stored[at].as_py())} there, {repeated.value(name, at)} here. "
            "Give new utterances new ids, or import the file into another project."
        ),
    )


def parents_among(new: Rows, known: pa.Table) -> pa.Table:
    """The stored utterances that new rows reply to, in the order in which they were stored."""
    new.refuse_any(
        positions(new["parent_id"], known["id"].filter(known["turn"].is_valid())) >= 0,
        lambda at: (
            f"it replies to {new.value('parent_id', at)}, which is part of a tree that this project's writers grow. "
            "Imported replies can hang only below imported utterances."
        ),
    )
    return known.filter(positions(known["id"], new["parent_id"]) >= 0).sort_by(
        [("root", "ascending"), ("pk", "ascending")]
    )
