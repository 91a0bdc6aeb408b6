import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.crowds import CROWDS, Crowd, accuracy, majority_vote
from dialoguegraph.agreement import consensus, disputes
from dialoguegraph.agreement.aggregation import consensus_of_batches

SCHEMA = pa.schema({"task": pa.int64(), "worker": pa.int64(), "label": pa.string()})


def table(rows):
    return pa.Table.from_pylist([dict(zip(SCHEMA.names, row, strict=True)) for row in rows], SCHEMA)


def as_dict(agreed):
    return dict(zip(*agreed.to_pydict().values(), strict=True))


def gain_over_voting(crowd, seeds=8):
    samples = [crowd.label(seed) for seed in range(seeds)]
    return np.mean([accuracy(consensus(rows), truth) - accuracy(majority_vote(rows), truth) for rows, truth in samples])


@pytest.mark.parametrize("name", CROWDS)
def test_weighing_raters_is_no_worse_than_voting(name):
    assert gain_over_voting(CROWDS[name]) > -0.01


@pytest.mark.parametrize("name", ["40% at random", "biased raters", "one class in 17 is rare"])
def test_weighing_raters_beats_voting_where_there_is_something_to_learn(name):
    assert gain_over_voting(CROWDS[name], seeds=3) > 0.03


def test_a_reliable_rater_outweighs_two_who_click_at_random():
    random = np.random.default_rng(0)
    rows = [
        (task, worker, "abc"[task % 3 if worker < 3 else random.integers(3)])
        for task in range(90)
        for worker in range(5)
    ]
    assert as_dict(consensus(table([*rows, (90, 0, "c"), (90, 3, "a"), (90, 4, "a")])))[90] == "c"


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.dictionaries(st.tuples(st.integers(0, 7), st.integers(0, 7)), st.sampled_from("abcdefg"), max_size=40),
    st.permutations(range(8)),
    st.permutations(range(8)),
)
def test_each_item_gets_one_of_its_labels_whatever_the_ids_and_order(labels, tasks, workers):
    agreed = as_dict(consensus(table([(*pair, label) for pair, label in labels.items()])))
    assert agreed.keys() == {task for task, _ in labels}
    assert set(agreed.items()) <= {(task, label) for (task, _), label in labels.items()}
    renamed = table([(tasks[task], workers[worker], label) for (task, worker), label in reversed(labels.items())])
    assert as_dict(consensus(renamed)) == {tasks[task]: label for task, label in agreed.items()}


def test_a_large_table_gives_one_consensus_under_text_or_integer_ids():
    labels = Crowd(items=5_000, raters=200).label()[0]
    numbered = consensus(labels[::-1].cast(SCHEMA))
    assert {str(task): label for task, label in as_dict(numbered).items()} == as_dict(consensus(labels))


@pytest.mark.parametrize("size", [2, 100, 10_000])
def test_batches_give_the_same_consensus_wherever_they_are_cut(size):
    labels = Crowd(items=150, spammers=0.3).label()[0].cast(SCHEMA)
    labels = pa.concat_tables([labels, table([(150, 99, "alone")])])
    assert consensus_of_batches(labels.to_batches(size), SCHEMA) == consensus(labels)


def test_no_labels_give_an_empty_table():
    assert consensus(table([])).to_pydict() == disputes(table([])).to_pydict() == {"task": [], "label": []}


def test_disputes_come_sharpest_first_with_their_consensus():
    items = ["aab", "bbb", "c", "abbc"]
    rows = [(task, worker, label) for task, item in enumerate(items) for worker, label in enumerate(item)]
    assert disputes(table(rows)).to_pydict() == {"task": [3, 0], "label": ["b", "a"]}
