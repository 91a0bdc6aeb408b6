"""Corpora for the library's tests: written out by hand, or drawn at random."""

import pyarrow as pa
from hypothesis import strategies as st

from dialoguegraph.corpus import Corpus
from dialoguegraph.schemas import LABELS, STORED_UTTERANCES
from dialoguegraph.splits import SPLITS

AWKWARD = [
    *("=1+1", "'=1+1", "''@a", " +1", "-", "\t=1", "\r", "＝1", "{=A1}", "'plain"),
    *("NA", "null", "007", "", " ", "\\.", "\\N", '"', '""a"",b', "\ufeffa", "a\r\nb\n", 'a"\n"b', "\\u2028"),
    *("髙① 👩\u200d💻 “好”", "a\u2028b\u2029c\x85d", "\x01\x1b\x7f"),
    *("_x000D_", "_x0041_x0042_", "<r><t>&amp;</t></r>", "a [SEP] b"),
]
texts = st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8", exclude_characters="\0\ufffe\uffff"))


def corpus_of(*rows, labels=(), **about):
    """A row is an id or a dict that has one. The parent of `a12` is `a1`, unless the dict says otherwise."""
    known = {}
    for row in rows:
        row = {"id": row} if isinstance(row, str) else row
        parent = known.get(row.get("parent_id", row["id"][:-1]), {})
        known[row["id"]] = {
            "parent_id": parent.get("id"),
            "text": f"Text {row['id']}",
            "topic": parent.get("topic"),
            "speaker": "B" if parent.get("speaker") == "A" else "A",
            "split": parent.get("split", "train"),
            "depth": parent.get("depth", -1) + 1,
            "can_end": True,
            **row,
        }
    table = pa.Table.from_pylist([dict(zip(LABELS.names, label, strict=True)) for label in labels], LABELS)
    return Corpus(pa.Table.from_pylist(list(known.values()), STORED_UTTERANCES), table, **about)


@st.composite
def corpora(draw):
    """Up to six trees of any shape, with subtrees held out below a train trunk, and some dialogues unfinished."""
    rows = []
    for tree in range(draw(st.integers(0, 6))):
        topic = draw(st.sampled_from([None, "food", "films", "cats"]))
        grown = [{"id": f"{tree}-0", "parent_id": None, "topic": topic, "split": draw(st.sampled_from(SPLITS))}]
        for number, (pick, split, can_end) in enumerate(
            draw(st.lists(st.tuples(st.integers(0, 30), st.sampled_from(SPLITS), st.booleans()), max_size=20)), start=1
        ):
            parent = grown[-1 - pick % len(grown)]
            split = split if parent["split"] == "train" else parent["split"]
            grown.append({"id": f"{tree}-{number}", "parent_id": parent["id"], "split": split, "can_end": can_end})
        rows += grown
    return corpus_of(*rows)
