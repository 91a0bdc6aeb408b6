"""A ConvoKit corpus: its folder, that folder zipped, or its utterances.jsonl alone. Pickled metadata is never read."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from dialoguegraph.errors import Refused
from dialoguegraph.reading.headers import Wanted
from dialoguegraph.reading.pruning import prune
from dialoguegraph.reading.records import Record, read_records, records_of
from dialoguegraph.reading.rows import Rows
from dialoguegraph.reading.source import Kind, Source, load, load_member

# What is taken from the metadata of an utterance, or of its conversation.
META = ("topic", "split", "act", "author")
WANTED = Wanted(required=["id", "text"], optional=["parent_id|reply_to", "speaker|user", *META])


def read_convokit(source: Source, language: str) -> Rows:
    if source.kind is Kind.ARCHIVE:
        return _read_corpus(lambda name: load_member(source, name), "a ZIP archive")
    return _read_corpus({"utterances.jsonl": source}.get, "JSON Lines")


def read_convokit_folder(folder: Path) -> Rows:
    return _read_corpus(lambda name: load(folder / name) if (folder / name).is_file() else None, "a folder")


def _read_corpus(find: Callable[[str], Source | None], form: str) -> Rows:
    utterances = find("utterances.jsonl") or find("utterances.json")
    if utterances is None:
        raise Refused("A folder or a ZIP archive is read as a ConvoKit corpus, but this one has no utterances.jsonl.")
    described = find("conversations.json")
    conversations = next(records_of(described.data), (None, {}))[1] if described else {}
    return prune(read_records(_with_meta(utterances, conversations), WANTED, form))


def _with_meta(utterances: Source, conversations: dict[str, Any]) -> Iterator[Record]:
    for place, record in records_of(utterances.data):
        conversation = conversations.get(str(record.get("conversation_id", record.get("root"))))
        yield place, _meta_of(conversation) | _meta_of(record) | record


def _meta_of(described: Any) -> dict[str, str]:
    # Older corpora keep a conversation's metadata bare, without the key "meta".
    meta = described.get("meta", described) if isinstance(described, dict) else None
    return {name: meta[name] for name in META if isinstance(meta.get(name), str)} if isinstance(meta, dict) else {}
