"""Chat JSON Lines: `messages` on each line, or `prompt` and `completion`.

These files have no ids, so ids are made from the content, and a repeated import finds the same ones.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

import orjson

from dialoguegraph.errors import Refused
from dialoguegraph.reading.headers import Wanted
from dialoguegraph.reading.records import Place, Record, read_records, records_of
from dialoguegraph.reading.rows import Rows, refuse_at
from dialoguegraph.reading.source import Kind, Source
from dialoguegraph.splits import TRAIN

WANTED = Wanted(required=["id", "text"], optional=["parent_id", "speaker", "topic", "split"])
SPEAKERS = {"user": "A", "human": "A", "assistant": "B"}
UNSPOKEN_ROLES = ("system", "developer", "tool", "function")


def read_chat(source: Source, language: str) -> Rows:
    if source.kind is not Kind.JSON:
        raise Refused(f"Chat files must be JSON Lines, and this is {source.kind.value}.")
    left_out: Counter[str] = Counter()
    rows = read_records(_utterances(source, left_out), WANTED, "JSON Lines")
    for note, count in left_out.items():
        rows = rows.with_note(count, note)
    return rows


def _utterances(source: Source, left_out: Counter[str]) -> Iterator[Record]:
    """`messages` is a whole dialogue. `prompt` and `completion` are an edge, so equal beginnings join in a tree."""
    utterances: dict[str, Record] = {}
    for place, record in records_of(source.data):
        whole = "messages" in record
        turns = _turns(place, record, ["messages"] if whole else ["prompt", "completion"], left_out)
        key, parent, before = _digest([record.get("topic"), turns if whole else None]), None, len(utterances)
        for role, text in turns:
            key = _digest([key, text])
            # An edge's roles are counted back from its end, so they do not say who spoke.
            speaker = SPEAKERS.get(role, role) if whole else None
            fields = {"id": key, "parent_id": parent, "text": text, "speaker": speaker, "topic": record.get("topic")}
            utterance = utterances.setdefault(key, (place, fields))[1]
            if (split := record.get("split")) and utterance.setdefault("split", split) != split:
                utterance["split"] = TRAIN  # Context for several splits is a trunk.
            parent = key
        left_out["Repeated dialogues, left out"] += bool(whole and turns and len(utterances) == before)
    yield from utterances.values()


def _turns(place: Place, record: dict[str, Any], keys: list[str], left_out: Counter[str]) -> list[tuple[str, str]]:
    turns = []
    for key in keys:
        messages = record.get(key)
        if isinstance(messages, str) and key != "messages":
            messages = [{"role": "", "content": messages}]
        if not isinstance(messages, list) or not all(_is_message(message) for message in messages):
            refuse_at(place, f"{key} must be a list of messages, each with a role and content.")
        for message in messages:
            role, text = message["role"].lower(), _text_of(place, message.get("content"))
            if text and role not in UNSPOKEN_ROLES:
                turns.append((role, text))
            else:
                left_out["System, tool and empty messages, left out"] += 1
    return turns


def _is_message(message: Any) -> bool:
    return isinstance(message, dict) and isinstance(message.get("role"), str)


def _text_of(place: Place, content: Any) -> str:
    if isinstance(content, list):
        return "".join(_text_of(place, part.get("text") if isinstance(part, dict) else part) for part in content)
    if isinstance(content, dict):
        refuse_at(place, "a message's content must be text, or a list of text parts.")
    return "" if content is None else str(content)


def _digest(content: Any) -> str:
    return f"chat-{hashlib.sha256(orjson.dumps(content)).hexdigest()[:20]}"
