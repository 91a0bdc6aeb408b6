from collections import Counter
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialoguegraph.errors import Refused
from dialoguegraph.splits import SPLITS
from tests.forests import corpora, corpus_of


def fans(topics, replies):
    return corpus_of(
        *(
            row
            for topic in topics
            for row in [
                {"id": topic, "topic": topic},
                *({"id": f"{topic}{n}", "parent_id": topic} for n in range(replies)),
            ]
        )
    )


@settings(max_examples=40, deadline=None, derandomize=True)
@given(corpora(), st.sampled_from([3, 25_000]))
def test_each_edge_gets_one_false_reply_from_another_topic_or_else_tree_of_its_split(corpus, hand_rows):
    rows = {row["id"]: {**row, "tree": row["id"].split("-")[0]} for row in corpus.utterances.to_pylist()}
    with patch("dialoguegraph.topic_pairs.HAND_ROWS", hand_rows):
        found = corpus.topic_pairs(1).to_pylist()
    for split in SPLITS:
        replies = [row for row in rows.values() if row["parent_id"] and row["split"] == split]
        differs = "topic" if len({row["topic"] for row in replies} - {None}) > 1 else "tree"
        edges = [(row["parent_id"], row["id"]) for row in replies] if len({row[differs] for row in replies}) > 1 else []
        samples = [row for row in found if row["split"] == split]
        assert sorted((row["first_id"], row["second_id"]) for row in samples[::2]) == sorted(edges)
        for true, false in zip(samples[::2], samples[1::2], strict=True):
            first, second = rows[true["first_id"]], rows[false["second_id"]]
            assert true["label"] == 1
            assert false == {**true, "second_id": second["id"], "second": second["text"], "label": 0}
            assert second in replies
            assert second[differs] != first[differs]


def test_the_seed_decides_the_rows():
    corpus = fans("abc", 10)
    assert corpus.topic_pairs(1) == corpus.topic_pairs(1) != corpus.topic_pairs(2)
    with pytest.raises(Refused, match="seed"):
        corpus.topic_pairs(-1)


def test_false_replies_come_from_the_whole_corpus():
    with patch("dialoguegraph.topic_pairs.HAND_ROWS", 100):
        false = Counter(fans("abcd", 500).topic_pairs()["second_id"].to_pylist()[1::2])
    assert len(false) > 1_100
    assert max(false.values()) < 40


def test_a_topic_filter_keeps_the_false_replies_from_other_topics():
    corpus = fans("abc", 5)
    everything = corpus.topic_pairs().to_pylist()
    assert corpus.topic_pairs(topic="b").to_pylist() == [row for row in everything if row["first_id"] == "b"]
