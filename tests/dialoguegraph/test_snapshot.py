import json

import pytest

import dialoguegraph
from dialoguegraph.errors import Refused
from dialoguegraph.snapshot import write_snapshot
from dialoguegraph.writing.archive import zip_chunks
from tests.forests import corpus_of

CORPUS = corpus_of(
    "a",
    {"id": "a1", "can_end": False},
    {"id": "a2", "split": "test", "act": "ask"},
    labels=[("a2", "w-1", "ask")],
    language="ja",
    acts=["tell", "ask"],
)


@pytest.fixture
def folder(tmp_path):
    write_snapshot(CORPUS, tmp_path / "snapshot", name="v1")
    return tmp_path / "snapshot"


def test_a_snapshot_loads_as_it_was_written_from_a_folder_or_a_zip(folder, tmp_path):
    (tmp_path / "v1.zip").write_bytes(b"".join(zip_chunks(folder)))
    for corpus in map(dialoguegraph.load, [folder, tmp_path / "v1.zip"]):
        assert (corpus.utterances, corpus.labels) == (CORPUS.utterances, CORPUS.labels)
        assert (corpus.name, corpus.language, corpus.acts) == ("v1", "ja", ["tell", "ask"])


def test_the_manifest_counts_what_is_inside(folder):
    counts = json.loads((folder / "manifest.json").read_text())["counts"]
    splits = {"train": 2, "validation": 0, "test": 1}
    assert counts == {"utterances": 3, "trees": 1, "pairs": 2, "paths": 1, "labels": 1, **splits}


def test_an_empty_snapshot_gives_no_samples(tmp_path):
    write_snapshot(corpus_of(), tmp_path / "empty")
    corpus = dialoguegraph.load(tmp_path / "empty")
    assert [len(rows) for rows in (corpus, corpus.pairs(), corpus.paths(), corpus.topic_pairs())] == [0] * 4


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("labels.parquet", b"PAR1", "labels.parquet does not match its checksum"),
        ("utterances.parquet", None, "cannot be read.*utterances.parquet"),
        ("manifest.json", None, "cannot be read.*manifest.json"),
        ("manifest.json", b"[]", "is not a snapshot's manifest"),
        ("manifest.json", b'{"format_version": 2}', "needs a newer"),
    ],
)
def test_a_damaged_snapshot_is_refused(folder, file, content, message):
    (folder / file).write_bytes(content) if content else (folder / file).unlink()
    with pytest.raises(Refused, match=message):
        dialoguegraph.load(folder)


def test_a_snapshot_is_never_overwritten(folder):
    with pytest.raises(Refused, match="already exists"):
        write_snapshot(corpus_of("b"), folder)
    assert dialoguegraph.load(folder).utterances == CORPUS.utterances
