"""Open-Assistant's exports: a nested tree on each line, or one message on each row."""

from collections.abc import Iterable, Iterator

import pyarrow.compute as pc

from dialoguegraph.reading.headers import Wanted
from dialoguegraph.reading.pruning import prune
from dialoguegraph.reading.records import Record, read_records, records_of
from dialoguegraph.reading.rows import Rows, map_distinct, refuse_at
from dialoguegraph.reading.source import Kind, Source
from dialoguegraph.reading.tables import read_table

WANTED = Wanted(required=["message_id", "text"], optional=["parent_id", "role", "user_id", "deleted"])
SPEAKERS = {"prompter": "A", "assistant": "B"}


def read_oasst(source: Source, language: str) -> Rows:
    if source.kind is Kind.JSON:
        rows = read_records(_messages(records_of(source.data)), WANTED, "JSON Lines")
    else:
        rows = read_table(source, WANTED, language)
    rows.require("message_id")
    speakers = map_distinct(rows["role"], SPEAKERS.get)
    rows = rows.with_columns(id=rows["message_id"], speaker=speakers, author=rows["user_id"])
    return prune(rows, deleted=pc.match_substring_regex(rows["deleted"], "(?i)^(true|1)$"))


def _messages(records: Iterable[Record]) -> Iterator[Record]:
    for place, record in records:
        waiting = [record.get("prompt", record)]
        while waiting:
            message = waiting.pop()
            replies = (message.get("replies") or []) if isinstance(message, dict) else None
            if not isinstance(replies, list) or not all(isinstance(reply, dict) for reply in replies):
                refuse_at(place, "a message must be an object, and its replies a list of messages.")
            yield place, message
            waiting += [reply | {"parent_id": message.get("message_id")} for reply in reversed(replies)]
