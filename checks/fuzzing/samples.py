"""Small valid files of every kind and format that can be imported, as data that has yet to be written."""

import gzip
import json
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from tests.files import delimited, table
from tests.jobs.samples import ACTS, TOPIC, model_files, zipped


class Sample(NamedTuple):
    kind: str
    format: str
    content: Any
    write: Callable[[Any], bytes]


UTTERANCES = [
    ["id", "parent_id", "text", "topic", "speaker", "split", "act", "author"],
    ["a", "", "お茶は好き？", "Tea", "A", "train", "CM.Q", "ann"],
    ["b", "a", 'Yes, "very"\nmuch.', "Tea", "B", "train", "CM.A", "bob"],
    ["c", "b", "Green?", "Tea", "A", "test", "CM.Q", "ann"],
    ["d", "known", "No.", "", "B", "train", "CM.A", "bob"],
]
TABLES = [
    ("topics", [["topic", "opener"], ["Tea", "お茶は好き？"], ["Rain", "Wet, isn't it?"]]),
    ("dialogues", UTTERANCES),
    ("dialogues", [["dialogue_id", "text", "act"], [1, "Hi.", "O"], [1, "Hello.", "O"], [2, "Tea?", "CM.Q"]]),
    ("dialogues", [["message_id", "parent_id", "text", "role"], ["m", "", "Hi.", "prompter"], ["n", "m", "Yes?", ""]]),
    ("labels", [["task", "worker", "label"], ["known", "ann", "CM.Q"], ["known", "bob", "O"], ["reply", "ann", "O"]]),
    ("gold", [["task", "label"], ["known", "CM.Q"], ["reply", "CM.A"]]),
]
# What the project holds before each import.
KNOWN = b"id,parent_id,text,split\nknown,,Tea?,train\nreply,known,Please.,train\n"

REPLY = {"message_id": "n", "text": "Yes?", "role": "assistant", "user_id": "u", "deleted": False, "replies": []}
OASST = [{"message_tree_id": "m", "prompt": {"message_id": "m", "text": "Hi.", "role": "prompter", "replies": [REPLY]}}]
MESSAGES = [{"role": "user", "content": "Hi."}, {"role": "assistant", "content": [{"type": "text", "text": "Yes?"}]}]
CHAT = [{"messages": MESSAGES, "topic": "Tea", "split": "test"}, {"prompt": MESSAGES, "completion": "Tea?"}]
CONVOKIT = [
    {"id": "x", "conversation_id": "x", "reply-to": None, "speaker": "s", "text": "Hi.", "meta": {"act": "O"}},
    {"id": "y", "conversation_id": "x", "reply-to": "x", "speaker": "t", "text": "Yes?", "meta": {}},
]


def json_lines(records: Any) -> bytes:
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def corpus(parts: Any) -> bytes:
    files = {"utterances.jsonl": json_lines(parts[0]), "conversations.json": json.dumps(parts[1])}
    return zipped(files, "corpus/").read()


def model(description: Any) -> bytes:
    return zipped(model_files() | {"model.json": json.dumps(description)}).read()


WRITERS = {
    **{format: partial(table, format=format) for format in ["csv", "tsv", "xlsx", "jsonl", "json", "parquet"]},
    "csv.gz": lambda rows: gzip.compress(table(rows, "csv"), mtime=0),
    "utf-16": lambda rows: delimited(rows, "\t").encode("utf-16", "surrogatepass"),
    "cp932": lambda rows: delimited(rows).encode("cp932", "replace"),
}
SAMPLES = [
    *(Sample(kind, format, rows, write) for kind, rows in TABLES for format, write in WRITERS.items()),
    # As often as the tables in all, nearly.
    *[
        Sample("dialogues", "oasst", OASST, json_lines),
        Sample("dialogues", "chat", CHAT, json_lines),
        Sample("dialogues", "convokit", CONVOKIT, json_lines),
        Sample("dialogues", "convokit.zip", [CONVOKIT, {"x": {"meta": {"topic": "Tea", "split": "dev"}}}], corpus),
        Sample("model", "acts", ACTS, model),
        Sample("model", "topic", {**TOPIC, "details": {"curve": TOPIC["details"]["curve"][::50]}}, model),
    ]
    * 6,
]
