"""A ConvoKit corpus folder. Its reader uses the locale's encoding, so every file is ASCII."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.schemas import TEXT
from dialoguegraph.selection import Selection
from dialoguegraph.source import Source
from dialoguegraph.writing.jsonl import json_lines

META = {"topic": str, "split": str, "act": str, "depth": int, "author": str, "predicted_act": str}


def write_convokit(source: Source, selection: Selection, folder: Path) -> int:
    """The selected utterances and their ancestors. A tree is a conversation. Returns how many utterances."""
    count = 0
    speakers: set[str] = set()
    with (folder / "utterances.jsonl").open("wb") as lines, (folder / "conversations.json").open("w") as conversations:
        conversations.write("{")
        separator = ""
        for forest in source.forests():
            rows = forest.utterances.append_column("root", forest.utterances["id"].take(forest.roots))
            rows = rows.filter(forest.with_ancestors(selection.mask(rows)))
            lines.write(json_lines(_utterances(rows), ascii_only=True))
            count += rows.num_rows
            speakers.update(pc.unique(rows["speaker"]).to_pylist())
            for root in rows.select(["id", "topic"]).filter(rows["parent_id"].is_null()).to_pylist():
                described = json.dumps(_described(topic=root["topic"]))
                conversations.write(f"{separator}{json.dumps(root['id'])}: {described}")
                separator = ", "
        conversations.write("}")
    corpus = {"name": source.name, "language": source.language, "origin": source.origin}
    index = {
        "utterances-index": _index(META),
        "speakers-index": {},
        "conversations-index": _index({"topic": str}),
        "overall-index": _index(dict.fromkeys(corpus, str)),
        "version": 1,
        "vectors": [],
    }
    (folder / "speakers.json").write_text(json.dumps({speaker: _described() for speaker in sorted(speakers)}))
    (folder / "corpus.json").write_text(json.dumps(corpus))
    (folder / "index.json").write_text(json.dumps(index))
    return count


def _utterances(rows: pa.RecordBatch) -> pa.RecordBatch:
    return pa.record_batch(
        {
            "id": rows["id"],
            "conversation_id": rows["root"],
            "reply_to": rows["parent_id"],
            "speaker": rows["speaker"],
            "timestamp": pa.nulls(rows.num_rows, TEXT),
            "text": rows["text"],
            "meta": rows.select(list(META)).to_struct_array(),
        }
    )


def _described(**meta: str | None) -> dict[str, object]:
    return {"meta": meta, "vectors": []}


def _index(types: dict[str, type]) -> dict[str, list[str]]:
    return {name: [str(kind)] for name, kind in types.items()}
