import json
import zipfile

import networkx
import pandas
import pytest
import yaml

import dialoguegraph
from dialoguegraph.errors import Refused
from dialoguegraph.writing.catalogue import KINDS
from tests.forests import AWKWARD, corpus_of

CORPUS = corpus_of(
    {"id": "a", "topic": "food", "act": "ask", "author": "w-1"},
    {"id": "a1", "text": "髙\t[SEP]\r\n<b> & 🙂"},
    {"id": "a2", "split": "test"},
    "a11",
    "a21",
    {"id": "b", "topic": "films"},
    "b1",
    labels=[("a", "w-1", "ask"), ("a", "w-2", "ask"), ("a", "w-3", "tell"), ("a2", "w-1", "tell")],
    name='Chat: "no" <b>',
    language="zh-Hans",
    acts=["ask", "tell"],
)
EVERY_FILE = [(kind, format) for kind in KINDS for format in KINDS[kind].formats]


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize(("kind", "format"), EVERY_FILE)
def test_the_same_data_give_the_same_bytes_in_any_batches(kind, format, tmp_path, monkeypatch):
    CORPUS.export(kind, tmp_path / f"first.{format}")
    monkeypatch.setattr("dialoguegraph.corpus.BATCH_ROWS", 2)
    monkeypatch.setattr("dialoguegraph.samples.BATCH_BYTES", 100)
    CORPUS.export(kind, tmp_path / f"second.{format}")
    assert (tmp_path / f"first.{format}").read_bytes() == (tmp_path / f"second.{format}").read_bytes()


@pytest.mark.parametrize(("kind", "format"), [file for file in EVERY_FILE if file[0] != "huggingface"])
def test_a_selection_of_nothing_holds_no_utterance(kind, format, tmp_path):
    CORPUS.export(kind, tmp_path / f"empty.{format}", split="validation")
    assert b"Text" not in (tmp_path / f"empty.{format}").read_bytes()


def test_datasets_opens_every_config_of_the_hugging_face_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
    import datasets

    CORPUS.export("huggingface", tmp_path / "chat")
    train, test = CORPUS.labels.to_pylist()[:3], CORPUS.labels.to_pylist()[3:]
    expected = {
        None: {split: CORPUS.splits()[split].drop("can_end").to_pylist() for split in ("train", "test")},
        "pairs": {split: CORPUS.pairs(split=split).to_pylist() for split in ("train", "test")},
        "paths": {split: CORPUS.paths(split=split).to_pylist() for split in ("train", "test")},
        "topic-pairs": {"train": CORPUS.topic_pairs().to_pylist()},
        "labels": {"train": train, "test": test},
    }
    for config, splits in expected.items():
        dataset = datasets.load_dataset(str(tmp_path / "chat"), config, cache_dir=tmp_path / "cache")
        assert {split: rows.to_list() for split, rows in dataset.items()} == splits


def test_the_card_is_filled_in(tmp_path):
    CORPUS.export("huggingface", tmp_path / "chat")
    _, metadata, body = (tmp_path / "chat" / "README.md").read_text().split("---\n", 2)
    metadata = yaml.safe_load(metadata)
    assert (metadata["pretty_name"], metadata["language"], metadata["size_categories"]) == (
        CORPUS.name,
        ["zh"],
        ["n<1K"],
    )
    assert "7 utterances and 3 complete dialogues" in body
    assert "The acts are ask, tell." in body
    assert "<b>" not in body


def test_an_empty_dataset_is_refused_and_leaves_no_folder(tmp_path):
    with pytest.raises(Refused, match="no utterances"):
        CORPUS.export("huggingface", tmp_path / "chat", split="validation")
    assert list(tmp_path.iterdir()) == []


def test_crowd_kit_reads_the_labels(tmp_path):
    from crowdkit.aggregation import MajorityVote

    CORPUS.export("labels", tmp_path / "labels.csv")
    assert MajorityVote().fit_predict(pandas.read_csv(tmp_path / "labels.csv")).to_dict() == {"a": "ask", "a2": "tell"}


def test_networkx_reads_the_graph_that_the_library_gives(tmp_path):
    printable = [text for text in AWKWARD if text and "\x01" not in text]
    corpus = corpus_of("a", *({"id": f"{text}.", "parent_id": "a", "text": text, "topic": text} for text in printable))
    corpus.export("graphml", tmp_path / "graph.graphml")
    read, expected = networkx.read_graphml(tmp_path / "graph.graphml"), corpus.to_networkx()
    assert (list(read.nodes(data=True)), list(read.edges)) == (list(expected.nodes(data=True)), list(expected.edges))


def test_graphml_replaces_what_xml_cannot_hold(tmp_path):
    corpus_of({"id": "a", "text": "a\x1b\uffffb"}).export("graphml", tmp_path / "graph.graphml")
    assert networkx.read_graphml(tmp_path / "graph.graphml").nodes["a"]["text"] == "a\ufffd\ufffdb"


def test_a_split_of_a_graph_keeps_its_ancestors(tmp_path):
    CORPUS.export("graphml", tmp_path / "test.graphml", split="test")
    CORPUS.export("convokit", tmp_path / "test", split="test")
    assert list(networkx.read_graphml(tmp_path / "test.graphml").edges) == [("a", "a2"), ("a2", "a21")]
    assert [row["id"] for row in rows_of(tmp_path / "test" / "utterances.jsonl")] == ["a", "a2", "a21"]


def test_convokit_is_ascii_and_reads_back_unchanged(tmp_path):
    CORPUS.export("convokit", tmp_path / "chat.zip")
    archive = zipfile.ZipFile(tmp_path / "chat.zip")
    files = {name: archive.read(name).decode("ascii") for name in archive.namelist()}
    assert list(files) == ["conversations.json", "corpus.json", "index.json", "speakers.json", "utterances.jsonl"]
    assert [json.loads(line)["conversation_id"] for line in files["utterances.jsonl"].splitlines()] == list("aaaaabb")
    assert list(json.loads(files["speakers.json"])) == ["A", "B"]
    assert dialoguegraph.load(tmp_path / "chat.zip").utterances == CORPUS.utterances


def test_trl_trains_each_reply_once_as_the_assistants(tmp_path):
    CORPUS.export("trl", tmp_path / "chat.jsonl", split="test")
    assert rows_of(tmp_path / "chat.jsonl") == [
        {
            "prompt": [{"role": "user", "content": "Text a"}],
            "completion": [{"role": "assistant", "content": "Text a2"}],
            "topic": "food",
            "split": "test",
        },
        {
            "prompt": [{"role": "assistant", "content": "Text a"}, {"role": "user", "content": "Text a2"}],
            "completion": [{"role": "assistant", "content": "Text a21"}],
            "topic": "food",
            "split": "test",
        },
    ]


def test_knover_has_no_separator_inside_a_text(tmp_path):
    CORPUS.export("knover", tmp_path / "train.txt", split="train", topic="food")
    assert (tmp_path / "train.txt").read_text().splitlines() == [
        "src\ttgt",
        "Text a\t髙 (SEP) <b> & 🙂",
        "Text a [SEP] 髙 (SEP) <b> & 🙂\tText a11",
    ]
