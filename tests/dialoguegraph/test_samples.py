from unittest.mock import patch

import networkx
import pytest
from hypothesis import given, settings

from dialoguegraph import samples
from dialoguegraph.errors import Refused
from dialoguegraph.schemas import PAIRS, PATHS
from dialoguegraph.selection import Selection
from dialoguegraph.splits import SPLITS
from tests.forests import corpora, corpus_of

quick = settings(max_examples=40, deadline=None, derandomize=True)


def graph_and_roots(corpus):
    graph = networkx.DiGraph()
    rows = corpus.utterances.to_pylist()
    graph.add_nodes_from((row["id"], row) for row in rows)
    graph.add_edges_from((row["parent_id"], row["id"]) for row in rows if row["parent_id"])
    return graph, [row["id"] for row in rows if not row["parent_id"]]


@quick
@given(corpora())
def test_pairs_are_the_edges_in_networkxs_breadth_first_order(corpus):
    graph, roots = graph_and_roots(corpus)
    edges = [map(graph.nodes.get, edge) for root in roots for edge in networkx.bfs_edges(graph, root)]
    assert [tuple(row.values()) for row in corpus.pairs().to_pylist()] == [
        (reply["topic"], parent["id"], reply["id"], parent["text"], reply["text"], reply["split"])
        for parent, reply in edges
    ]


@quick
@given(corpora())
def test_paths_are_the_complete_dialogues_in_networkxs_depth_first_order(corpus):
    graph, roots = graph_and_roots(corpus)
    paths = [
        [graph.nodes[node] for node in networkx.shortest_path(graph, root, leaf)]
        for root in roots
        for leaf in networkx.dfs_preorder_nodes(graph, root)
        if not graph.out_degree(leaf) and graph.nodes[leaf]["can_end"]
    ]
    assert [tuple(row.values()) for row in corpus.paths().to_pylist()] == [
        (path[-1]["topic"], *([turn[name] for turn in path] for name in ("id", "text", "act")), path[-1]["split"])
        for path in paths
    ]


@quick
@given(corpora())
def test_no_held_out_utterance_is_in_a_sample_of_another_split(corpus):
    splits = {split: set(rows["id"].to_pylist()) for split, rows in corpus.splits().items()}
    for split in SPLITS:
        used = {turn for ids in corpus.paths(split=split)["ids"].to_pylist() for turn in ids}
        pairs, topic_pairs = corpus.pairs(split=split), corpus.topic_pairs(split=split)
        targets = {*pairs["response_id"].to_pylist(), *topic_pairs["second_id"].to_pylist()}
        used |= {*pairs["context_id"].to_pylist(), *topic_pairs["first_id"].to_pylist()}
        assert targets <= splits[split]
        assert used <= splits[split] | splits["train"]


@quick
@given(corpora())
def test_samples_do_not_depend_on_the_size_of_batches(corpus):
    whole = corpus.pairs(), corpus.paths(), corpus.topic_pairs(3)
    with patch("dialoguegraph.corpus.BATCH_ROWS", 7), patch("dialoguegraph.samples.BATCH_BYTES", 400):
        assert (corpus.pairs(), corpus.paths(), corpus.topic_pairs(3)) == whole


def test_a_dialogue_of_5000_turns_is_one_path():
    corpus = corpus_of(*({"id": str(turn), "parent_id": str(turn - 1) if turn else None} for turn in range(5000)))
    assert corpus.paths()["ids"].to_pylist() == [[str(turn) for turn in range(5000)]]
    assert corpus.pairs()["response_id"].to_pylist() == [str(turn) for turn in range(1, 5000)]


def test_batches_stay_small_when_paths_repeat_a_long_text():
    corpus = corpus_of({"id": "a", "text": "x" * 500_000}, *({"id": f"r{n}", "parent_id": "a"} for n in range(100)))
    (forest,) = corpus.forests()
    for sample, schema in ((samples.pairs, PAIRS), (samples.paths, PATHS)):
        sizes = [batch.cast(schema).nbytes for batch in sample(forest, Selection())]
        assert max(sizes) < 2 * samples.BATCH_BYTES < sum(sizes)


@pytest.mark.parametrize("choice", [{"split": "dev"}, {"topic": "sport"}])
def test_an_unknown_split_or_topic_is_refused_and_not_empty(choice):
    with pytest.raises(Refused, match=next(iter(choice.values()))):
        corpus_of("a", "a1").pairs(**choice)
