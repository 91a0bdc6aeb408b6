import numpy as np
import pyarrow.parquet as pq
import pytest

from dialoguegraph.recipes import TAGS_FILE, read_progress
from dialoguegraph.snapshot import write_snapshot
from tests.training.corpora import make_corpus, with_column
from training import dialogues
from training.__main__ import main
from training.acts import tagging
from training.text.backbone import Backbone


def tag(model, data, out):
    return main(
        ["tag", "--model", str(model), "--data", str(data), "--out", str(out), "--set", "threads=1", "precision=fp32"]
    )


@pytest.mark.parametrize("fixture", ["classifier", "paper_classifier"])
def test_interrupted_tagging_in_small_chunks_resumes_to_the_same_tags(
    request, fixture, tmp_path, monkeypatch, interrupt
):
    trained = request.getfixturevalue(fixture)
    assert tag(trained.model, trained.data, tmp_path / "whole") == 0
    monkeypatch.setattr(dialogues, "CHUNK_ROWS", 10)
    saves = interrupt(tagging, "save_tensors", 5)
    assert [tag(trained.model, trained.data, tmp_path / "parts") for _ in range(2)] == [130, 0]

    whole, parts = (pq.read_table(tmp_path / name / TAGS_FILE) for name in ("whole", "parts"))
    assert parts.select(["id", "act"]).to_pylist() == make_corpus().utterances.select(["id", "act"]).to_pylist()
    np.testing.assert_allclose(parts["confidence"], whole["confidence"], atol=1e-5)
    assert (len(saves), read_progress(tmp_path / "parts").stages["tagging"].step) == (13, 12)


def test_shared_prefixes_are_encoded_once(classifier, tmp_path, monkeypatch):
    tree = make_corpus(trees=1, branching=3, depth=3)
    write_snapshot(with_column(tree, "text", [f"line {row}" for row in range(40)]), tmp_path / "tree")
    forward, read = Backbone.forward, []
    monkeypatch.setattr(Backbone, "forward", lambda self, texts: read.extend(texts) or forward(self, texts))
    assert tag(classifier.model, tmp_path / "tree", tmp_path / "out") == 0
    assert len(read) == 40


def test_empty_corpus_gets_an_empty_table(classifier, tmp_path):
    write_snapshot(make_corpus(trees=0), tmp_path / "empty")
    assert tag(classifier.model, tmp_path / "empty", tmp_path / "out") == 0
    assert pq.read_table(tmp_path / "out" / TAGS_FILE).num_rows == 0


def test_only_an_act_classifier_tags(job, tmp_path):
    topic = job("topic", steps=1).finished()
    assert tag(topic.model, topic.data, tmp_path) == 1
    assert read_progress(tmp_path).error.startswith("Only an act classifier")
