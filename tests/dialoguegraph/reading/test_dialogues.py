import json
import shutil
from collections import Counter

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialoguegraph.errors import Refused
from dialoguegraph.reading import limits, read_utterances
from dialoguegraph.reading.dialogues import utterance_rows
from tests.files import delimited, json_lines, save, table


def columns(path, *names):
    return [tuple(row.values()) for row in read_utterances(path).select(names).to_pylist()]


def edges(path):
    texts = dict(columns(path, "id", "text"))
    return [(texts.get(parent), text) for parent, text in columns(path, "parent_id", "text")]


def notes(path):
    return utterance_rows(path, None, "en").notes


def test_rows_in_any_order_become_trees_with_their_blanks_filled(tmp_path):
    content = "ID,Parent ID,Text,Topic,Speaker,Split\nc,b,C,,,\nx,,X,,B,Dev\nb,a,B,,,\na,,A,Food,,TEST\ny,x,Y,,,\n"
    assert columns(save(tmp_path, content), "id", "depth", "topic", "speaker", "split") == [
        ("x", 0, None, "B", "validation"),
        ("y", 1, None, "A", "validation"),
        ("a", 0, "Food", "A", "test"),
        ("b", 1, "Food", "B", "test"),
        ("c", 2, "Food", "A", "test"),
    ]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.data())
def test_any_forest_in_any_order_agrees_with_networkx(tmp_path_factory, data):
    parents = [data.draw(st.integers(-1, node - 1)) for node in range(data.draw(st.integers(1, 25)))]
    rows = [[str(node), "" if parent < 0 else str(parent), "text"] for node, parent in enumerate(parents)]
    graph = nx.DiGraph((parent or "top", node) for node, parent, _ in rows)
    folder, header = tmp_path_factory.getbasetemp(), ["id", "parent_id", "text"]

    read = read_utterances(save(folder, delimited([header, *data.draw(st.permutations(rows))]))).to_pylist()

    places = {row["id"]: place for place, row in enumerate(read)}
    splits = {row["id"]: row["split"] for row in read}
    assert {"top": 0} | {row["id"]: row["depth"] + 1 for row in read} == nx.shortest_path_length(graph, "top")
    assert all(places[row["parent_id"]] < places[row["id"]] for row in read if row["parent_id"])
    for root in graph["top"]:
        tree = nx.descendants(graph, root) | {root}
        assert {places[node] for node in tree} == set(range(places[root], places[root] + len(tree)))
        assert {splits[node] for node in tree} == {splits[root]}
    in_order = delimited([header, *([row[name] for name in header] for row in read)])
    assert read_utterances(save(folder, in_order)).to_pylist() == read


def test_a_table_without_parents_is_linear_dialogues_in_row_order(tmp_path):
    path = save(tmp_path, "Conversation ID,text\n7,One\n8,Hello\n7,Two\n7,Three\n")
    assert columns(path, "id", "parent_id", "text") == [
        ("7-0", None, "One"),
        ("7-1", "7-0", "Two"),
        ("7-2", "7-1", "Three"),
        ("8-0", None, "Hello"),
    ]


def test_parents_that_a_data_frame_saved_as_floats_are_found(tmp_path):
    assert edges(save(tmp_path, ",id,parent_id,text\n0,1,,A\n1,2,1.0,B\n")) == [(None, "A"), ("A", "B")]


def test_a_dialogue_of_5000_turns_is_read_and_one_past_the_limit_is_not(tmp_path, monkeypatch):
    path = save(tmp_path, "dialogue_id,text\n" + "d,text\n" * 5_000)
    assert read_utterances(path)["depth"].to_pylist() == list(range(5_000))
    monkeypatch.setattr(limits, "MAX_DEPTH", 4_000)
    with pytest.raises(Refused, match="over 4,000 turns deep"):
        read_utterances(path)


def test_splits_meet_their_quota_whatever_the_order_of_the_file(tmp_path):
    rows = [f"{number:04},text\n" for number in range(1_000)]
    splits = dict(columns(save(tmp_path, "dialogue_id,text\n" + "".join(rows)), "id", "split"))
    assert Counter(splits.values()) == {"train": 900, "validation": 50, "test": 50}
    assert dict(columns(save(tmp_path, "dialogue_id,text\n" + "".join(reversed(rows))), "id", "split")) == splits
    # Dealing in file order would put every test dialogue at the same place in each run of twenty.
    assert len({int(key[:4]) % 20 for key, split in splits.items() if split == "test"}) > 10


def test_three_dialogues_fill_all_three_splits(tmp_path):
    path = save(tmp_path, "dialogue_id,text\n1,a\n2,b\n3,c\n")
    assert sorted(read_utterances(path)["split"].to_pylist()) == ["test", "train", "validation"]


@pytest.mark.parametrize("trunk", ["train", ""])
def test_a_train_trunk_above_held_out_subtrees_is_kept(tmp_path, trunk):
    path = save(tmp_path, f"id,parent_id,text,split\na,,A,{trunk}\nb,a,B,test\nc,a,C,val\nd,b,D,\n")
    assert read_utterances(path)["split"].to_pylist() == ["train", "test", "validation", "test"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,,A\nb,z,B", "^Row 3: no utterance has the id 'z'"),
        ("a,,A\nb,a,B\na,,A", "^Row 4: the id 'a' is repeated: row 2 has it too"),
        ("a,,A\nt,c,T\nb,d,B\nc,b,C\nd,c,D", "^Row 4: 'b' is its own ancestor"),
        ("a,a,A", "^Row 2: 'a' is its own ancestor"),
        ("a,,A\n,a,B", "^Row 3: id is empty"),
        ("a,,\nb,a,", r"^Row 2: text is empty. \(2 rows have this fault"),
        ("a,,A,spare", "^Row 2: the split 'spare' is not"),
        ("a,,A,test\nb,a,B,train", "^Row 3: it is in train, but replies to an utterance in test"),
        ("", "holds no utterances"),
    ],
)
def test_a_broken_tree_is_named_with_its_row(tmp_path, rows, message):
    with pytest.raises(Refused, match=message):
        read_utterances(save(tmp_path, f"id,parent_id,text,split\n{rows}\n"))


def test_a_table_must_say_what_replies_to_what(tmp_path):
    with pytest.raises(Refused, match="id and parent_id, or dialogue_id"):
        read_utterances(save(tmp_path, "id,text\n1,a\n"))


def message(key, *replies, **more):
    return {"message_id": key, "text": key.upper(), "role": "prompter", "replies": list(replies), **more}


def test_nested_open_assistant_trees_lose_only_what_was_deleted(tmp_path):
    tree = message("a", message("b", message("c"), deleted=True), message("d", message("e"), role="assistant"))
    path = save(tmp_path, json_lines([{"message_tree_id": "a", "prompt": tree}]))
    assert columns(path, "id", "parent_id", "speaker") == [("a", None, "A"), ("d", "a", "B"), ("e", "d", "A")]
    assert notes(path) == ("Deleted or empty messages, left out: 1.", "Replies below those, left out: 1.")


@pytest.mark.parametrize("format", ["jsonl", "parquet"])
def test_flat_open_assistant_messages_lose_the_deleted_and_the_orphaned(tmp_path, format):
    rows = [
        ["message_id", "parent_id", "text", "role", "user_id", "deleted", "emojis"],
        ["a", None, "A", "prompter", "u1", False, {"name": ["+1"]}],
        ["b", "a", "B", "assistant", "u2", True, None],
        ["c", "gone", "C", "assistant", "u2", False, None],
        ["d", "a", "D", "assistant", "u3", False, None],
    ]
    path = save(tmp_path, table(rows, format))
    assert columns(path, "id", "author") == [("a", "u1"), ("d", "u3")]
    assert notes(path) == (
        "Deleted or empty messages, left out: 1.",
        "Messages whose parent is not in the file, left out: 1.",
    )


def test_a_convokit_corpus_is_read_as_a_folder_an_archive_or_one_file(tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    common = {"conversation_id": "a", "speaker": "ann"}
    utterances = [
        {"id": "a", "reply_to": None, "text": "A", "meta": {"act": "greet", "topic": ["no name"]}, **common},
        {"id": "b", "reply-to": "a", "text": "B", "meta": {}, **common},
        {"id": "c", "reply_to": "gone", "text": "C", "meta": None, **common},
    ]
    (corpus / "utterances.jsonl").write_text(json_lines(utterances))
    (corpus / "conversations.json").write_text(json.dumps({"a": {"meta": {"topic": "Food", "split": "val"}}}))
    expected = [("a", None, "ann", "Food", "validation", "greet"), ("b", "a", "ann", "Food", "validation", None)]
    for path in (corpus, shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "corpus")):
        assert columns(path, "id", "parent_id", "speaker", "topic", "split", "act") == expected
        assert notes(path) == ("Messages whose parent is not in the file, left out: 1.",)
    assert edges(corpus / "utterances.jsonl") == [(None, "A"), ("A", "B")]
    with pytest.raises(Refused, match=r"has no utterances\.jsonl"):
        read_utterances(tmp_path)


def said(*texts):
    return [
        {"role": ["assistant", "user"][(len(texts) - at + 1) % 2], "content": text} for at, text in enumerate(texts)
    ]


def test_each_line_of_messages_is_a_dialogue(tmp_path):
    first = {"messages": [{"role": "system", "content": "Be brief."}, *said("Hi", [{"type": "text", "text": "Yo"}])]}
    path = save(tmp_path, json_lines([first, {"messages": said("Hi", "Hello")}, {"messages": said("Hi", "Yo")}]))
    assert edges(path) == [(None, "Hi"), ("Hi", "Yo"), (None, "Hi"), ("Hi", "Hello")]
    assert notes(path) == ("System, tool and empty messages, left out: 1.", "Repeated dialogues, left out: 1.")


def test_prompts_and_completions_join_into_a_tree(tmp_path):
    turns = [said("A", "B", "D"), said("A", "B"), said("A", "C")]
    path = save(tmp_path, json_lines({"prompt": row[:-1], "completion": row[-1:]} for row in turns))
    assert edges(path) == [(None, "A"), ("A", "B"), ("B", "D"), ("A", "C")]
    assert read_utterances(path)["speaker"].to_pylist() == ["A", "B", "A", "B"]


def test_a_beginning_that_several_splits_share_is_train(tmp_path):
    turns = [(said("A", "B"), "test"), (said("A", "B", "C"), "test"), (said("A", "B", "D"), "train")]
    path = save(tmp_path, json_lines({"prompt": row[:-1], "completion": row[-1:], "split": at} for row, at in turns))
    assert columns(path, "text", "split") == [("A", "train"), ("B", "train"), ("C", "test"), ("D", "train")]


@pytest.mark.parametrize(
    ("record", "format", "problem"),
    [
        ({"messages": "Hi"}, None, "^Line 1: messages must be a list"),
        ({"prompt": said("Hi")}, None, "^Line 1: completion must be a list"),
        ({"message_tree_id": "a", "prompt": message("a", "b")}, None, "^Line 1: a message must be an object"),
        ({"id": "a", "text": "A"}, "oasst", "no column named message_id"),
        ({"id": "a", "text": "A"}, "xml", "must be one of table, oasst, convokit, chat"),
    ],
)
def test_a_record_that_is_not_of_its_format_is_refused(tmp_path, record, format, problem):
    with pytest.raises(Refused, match=problem):
        read_utterances(save(tmp_path, json_lines([record])), format)
