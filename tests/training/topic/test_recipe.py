import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.training.corpora import FORMS, WORDS, make_corpus, with_column
from training import load_model
from training.topic.metrics import choose_threshold


@pytest.mark.parametrize("language", ["en", "ja", "zh"])
def test_discriminator_tells_a_change_of_topic(job, language):
    trained = job("topic", make_corpus(language)).finished()
    assert trained.saved.metrics["auc"] > 0.95
    food, travel = (FORMS[language]["ask"].format(*words) for words in WORDS[language])
    model = load_model(trained.model)
    assert (model.switches([food], food), model.switches([food], travel), model.switches([], food)) == (
        False,
        True,
        False,
    )
    assert model.threshold == trained.saved.metrics["threshold"]


def test_cross_encoder_learns_without_the_ngrams(job):
    assert job("topic", steps=150, ngrams=0, validations=1).finished().saved.metrics["auc"] > 0.9


def test_paper_preset_reads_single_pairs_at_its_own_threshold(job):
    trained = job("topic", preset="paper", backbone="scratch", width=16, layers=1, validations=1).finished()
    metrics, curve, model = trained.saved.metrics, trained.saved.details["curve"], load_model(trained.model)
    assert curve[61] == {"threshold": 0.61, "precision": metrics["precision"], "recall": metrics["recall"]}
    assert curve[0] == {"threshold": 0, "precision": 0.5, "recall": 1}
    assert model.score(["buses", "rice"], "soup") == model.score(["rice"], "soup")


def test_corpus_without_topics_takes_false_replies_from_other_trees(job):
    corpus = make_corpus()
    assert job("topic", with_column(corpus, "topic", [None] * len(corpus))).finished().saved.metrics["test_pairs"] == 48


def test_missing_held_out_pairs_give_null_metrics_with_a_reason(job):
    saved = job("topic", make_corpus(trees=4)).finished().saved
    assert [saved.metrics[name] for name in ("auc", "threshold", "precision", "recall")] == [None, 0.5, None, None]
    assert "no pairs" in saved.metrics["reason"]


def test_single_tree_is_refused(job):
    assert "two topics or trees" in job("topic", make_corpus(trees=1)).failure()


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.floats(0, 1), min_size=1), st.integers(1, 100))
def test_threshold_is_the_highest_that_keeps_the_wanted_recall(scores, percent):
    scores = np.array(scores)
    threshold = choose_threshold(scores, percent / 100)
    assert 100 * (scores > threshold).sum() < percent * len(scores) <= 100 * (scores >= threshold).sum()
