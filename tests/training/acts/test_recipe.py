import numpy as np
import pyarrow as pa
import pytest
from sklearn.metrics import f1_score

from dialoguegraph.corpus import Corpus
from dialoguegraph.schemas import LABELS
from tests.training.corpora import ACTS, FORMS, WORDS, make_corpus, with_column
from training import load_model
from training.acts.labels import Labels
from training.acts.metrics import score_acts


@pytest.mark.parametrize("language", ["en", "ja", "zh"])
def test_classifier_learns_acts_on_trees_and_tags_new_text(job, language):
    trained = job(corpus=make_corpus(language), steps=20, ngrams=0).finished()
    assert (trained.saved.metrics["accuracy"], trained.saved.metrics["macro_f1"]) == (1, 1)
    dialogue = [FORMS[language][act].format(*WORDS[language][0]) for act in ("tell", "ask", "ask")]
    assert load_model(trained.model).tag(dialogue) == ["tell", "ask", "ask"]


def test_paper_model_learns_after_its_word_vectors(paper_classifier):
    assert list(paper_classifier.progress.stages) == ["word vectors", "classifier"]
    assert paper_classifier.saved.metrics["accuracy"] == 1


def test_metrics_stand_beside_the_majority_act_and_the_raters(classifier):
    rows = make_corpus().utterances.to_pylist()
    train, test = ([row["act"] for row in rows if row["split"] == split] for split in ("train", "test"))
    asks, tells = test.count("ask"), test.count("tell")
    assert classifier.saved.details["confusion"] == [[asks, 0, 0], [0, tells, 0], [0, 0, 0]]
    assert classifier.saved.metrics["majority_accuracy"] == test.count(max(ACTS, key=train.count)) / len(test)
    assert classifier.saved.metrics["rater_agreement"] == pytest.approx((asks + tells / 3) / len(test))


def test_past_only_tags_do_not_depend_on_later_turns(classifier):
    model, dialogue = load_model(classifier.model), ["do you like rice ?", "i saw soup .", "do you like buses ?"]
    for past_only in (True, False):
        short, whole = (model.probabilities(turns, past_only=past_only)[1] for turns in (dialogue[:2], dialogue))
        assert np.allclose(short, whole, atol=1e-6) == past_only


def test_unlabelled_test_split_gives_null_metrics_with_a_reason(job):
    metrics = job(corpus=make_corpus(labelled=["train"])).finished().saved.metrics
    assert (metrics["accuracy"], metrics["macro_f1"]) == (None, None)
    assert metrics["reason"] == "No utterance in the test split has an act label."


def test_no_training_labels_is_refused(job):
    assert "Open labelling or import labels" in job(corpus=make_corpus(labelled=["test"])).failure()


@pytest.mark.parametrize("options", [{}, {"preset": "paper", "width": 8}])
def test_single_labelled_utterance_trains_with_a_caution(job, options):
    trained = job(corpus=make_corpus(trees=1, depth=0), **options).finished()
    assert "only 1 labelled" in trained.saved.details["caution"]


def test_targets_are_the_raters_shares_unless_an_admin_overruled_them_all():
    corpus = with_column(make_corpus(trees=2, depth=0), "act", ["ask", "unused"])
    votes = pa.table([["0", "0", "0", "1"], ["a", "b", "c", "a"], ["ask", "tell", "ask", "tell"]], schema=LABELS)
    shares = Labels.from_corpus(Corpus(corpus.utterances, votes, acts=ACTS)).shares(np.arange(2))
    np.testing.assert_allclose(shares, [[2 / 3, 1 / 3, 0], [0, 0, 1]])


def test_rare_acts_are_not_favoured_just_because_the_validation_split_is_full_of_them(job):
    corpus = make_corpus(trees=40)
    splits = corpus.utterances["split"].to_pylist()
    # The texts say nothing. "tell" is a third of the training labels, and four fifths of the others.
    acts = [ACTS[row % 3 == 0 if split == "train" else row % 5 > 0] for row, split in enumerate(splits)]
    table = with_column(with_column(corpus, "act", acts), "text", ["so"] * len(acts)).utterances
    assert load_model(job(corpus=Corpus(table, acts=ACTS)).finished().model).blend[:, 2].tolist() == [0, 0]


def test_macro_f1_equals_that_of_scikit_learn():
    chance = np.random.default_rng(0)
    gold, predicted = chance.integers(0, 3, 50), chance.integers(1, 4, (50, 2))
    metrics, _ = score_acts("abcde", gold, predicted, majority=0)
    assert metrics["past_only_macro_f1"] == pytest.approx(f1_score(gold, predicted[:, 0], average="macro"))
    assert metrics["macro_f1"] == pytest.approx(f1_score(gold, predicted[:, 1], average="macro"))
