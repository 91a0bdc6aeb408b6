import numpy as np
import pytest
import torch

from dialoguegraph.chat import Prompt
from dialoguegraph.errors import Refused
from tests.training.corpora import make_corpus, with_column
from training import load_model
from training.dagm.policy import Policy
from training.engine.loop import Loop

QUICK = {"test_dialogues": 2, "reply_tokens": 3, "test_replies": 10}
HELLO = ["i saw rice near soup ."]


@pytest.fixture(scope="module")
def model(dagm):
    return load_model(dagm.model)


def test_one_job_trains_every_step_and_keeps_both_policies(dagm, model):
    stages, metrics = dagm.progress.stages, dagm.saved.metrics
    assert list(stages) == ["generator", "policy", "relevance", "self-play"]
    assert list(stages["self-play"].measures) == ["reward", "dialogue length"]
    assert metrics["act_match"] >= metrics["act_match_unchecked"] > 0.8
    assert metrics["length_gain_low"] <= metrics["length_rl"] - metrics["length_sl"] <= metrics["length_gain_high"]
    assert model.reply(HELLO).act_probabilities != model.reply(HELLO, policy="sl").act_probabilities


def test_forced_act_shapes_the_reply_and_the_policy_chooses_otherwise(model):
    asked, told, free = model.answer([Prompt(HELLO, "ask"), Prompt(HELLO, "tell"), Prompt(HELLO, every_act=True)])
    assert (asked.text[-1], told.text[-1]) == ("?", ".")
    assert free.act_replies == {"ask": asked.text, "tell": told.text}
    assert free.act == max(free.act_probabilities, key=free.act_probabilities.get)
    assert free.act_probabilities["unused"] == 0


def test_forced_act_gets_a_reply_that_the_classifier_confirms_if_the_beam_has_one(model, monkeypatch):
    asking, *telling = (tokens[1:] for tokens in model.tokenize(["did you see rice ?", *HELLO, "i saw soup ."]))
    monkeypatch.setattr(model, "search", lambda cues, limits: [[*telling, asking] for _ in cues])
    assert {model.reply(HELLO, act="ask", seed=seed).text for seed in range(8)} == {model.detokenize(asking)}
    monkeypatch.setattr(model, "search", lambda cues, limits: [telling for _ in cues])
    assert len({model.reply(HELLO, act="ask", seed=seed).text for seed in range(8)}) == 2


def test_input_past_the_window_loses_its_start(model, monkeypatch):
    cues, line = [], f"i saw {'near soup ' * 40}do you like rice ?"
    monkeypatch.setattr(model, "search", lambda given, limits: cues.extend(given) or [[[5]]])
    model.reply([*HELLO, line])
    assert cues[0].before == HELLO[0]
    assert line.endswith(cues[0].last)
    assert model.detokenize(model.tokenize([cues[0].last])[0][1:]).endswith("soup do you like rice ?")


@pytest.mark.parametrize(("act", "cause"), [("shout", "Choose from: ask, tell"), ("unused", "No training reply")])
def test_act_that_the_model_cannot_use_is_refused(model, act, cause):
    with pytest.raises(Refused, match=cause):
        model.reply(HELLO, act=act)


def test_job_tags_what_people_did_not_label_and_resumes_within_self_play(job, classifier, interrupt):
    corpus = make_corpus(labelled=("validation", "test"))
    calm, stopped = (job("dagm", corpus, steps=3, **QUICK, builds_on=classifier) for _ in range(2))
    assert next(iter(calm.finished().progress.stages)) == "tagging"
    steps = interrupt(Loop, "take_step", 11)
    assert stopped.run() == 130
    assert stopped.finished().has_weights_of(calm)
    assert len(steps) == 13


def test_peoples_labels_win_over_the_classifier_and_must_be_of_its_scheme(job, classifier):
    corpus = make_corpus()
    relabelled, foreign = (with_column(corpus, "act", [act] * len(corpus)) for act in ("unused", "greet"))
    done = job("dagm", relabelled, steps=1, **QUICK, builds_on=classifier).finished()
    assert load_model(done.model).known_acts == [2]
    assert "too few replies to be learnt (ask 0, tell 0" in done.saved.details["caution"]
    assert "does not know the act 'greet'" in job("dagm", foreign, builds_on=classifier).failure()


def test_paper_optimisers_train_in_chinese_with_a_classifier_trained_first(job):
    done = job("dagm", make_corpus("zh"), steps=2, optimiser="paper", learning_rate=1, **QUICK).finished()
    assert next(iter(done.progress.stages)) == "classifier"
    assert load_model(done.model).reply(["你喜欢汤吗？"]).act in ("ask", "tell")


def test_baseline_without_acts_needs_no_labels(job):
    done = job("dagm", make_corpus(labelled=()), acts="off").finished()
    assert list(done.progress.stages) == ["generator"]
    assert done.saved.metrics["act_match"] is None
    assert load_model(done.model).reply(HELLO, every_act=True).act is None


@torch.no_grad()
def test_policy_reads_a_tree_as_it_reads_each_of_its_paths():
    policy, parents = Policy(9, 2), np.array([-1, 0, 1, 0, -1, 4])
    turns = policy.read([[1, 2], [3], [4, 5, 6], [7], [8, 8], [2]], [0, 1, 1, 0, 1, 0])
    for path in ([0, 1, 2], [0, 3], [4, 5]):
        alone = policy.states(turns[path], np.arange(len(path)) - 1)
        torch.testing.assert_close(policy.states(turns, parents)[path], alone)
