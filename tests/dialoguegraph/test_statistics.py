import statistics
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dialoguegraph
from benchmarks.corpus import synthetic_corpus
from dialoguegraph.statistics import SAMPLE, Distribution, describe
from dialoguegraph.writing.tables import save_table


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(0, 20), min_size=1))
def test_a_distribution_agrees_with_the_standard_library(values):
    found = Distribution.of(Counter(values))
    expected = statistics.mean(values), statistics.median(values), max(values)
    assert (found.mean, found.median, found.max) == pytest.approx(expected)


def test_full_trees_are_counted_whole_and_their_words_in_a_fixed_sample(tmp_path):
    save_table(synthetic_corpus(3 * 9_841), path := tmp_path / "trees.parquet")
    corpus = dialoguegraph.load(path)
    found = describe(corpus)
    assert (found.trees, found.topics, found.pairs, found.dialogues) == (3, 3, 3 * 9_840, 3 * 6_561)
    assert found.depth.counts == {depth: 3 * 3**depth for depth in range(9)}
    assert (found.replies.counts, found.dialogue_length.counts) == ({3: 3 * 3_280}, {9: 3 * 6_561})
    assert found.characters.counts == Counter(map(len, corpus.utterances["text"].to_pylist()))
    assert found.vocabulary.utterances == SAMPLE
    assert describe(corpus) == found
