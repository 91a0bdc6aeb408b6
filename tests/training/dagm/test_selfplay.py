import numpy as np
import pytest
import torch

from benchmarks.decoding import NaiveArena
from training import load_model
from training.dagm.model import MOST_TURNS
from training.dagm.reinforce import hold_relevance, reinforce
from training.dagm.selfplay import Arena, Talk, repeats


def at(*degrees):
    return [np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))]) for angle in degrees]


@pytest.mark.parametrize(
    ("angles", "ends"),
    [
        ((0, 0), False),
        ((0, 20, 40), True),  # Three in a row are alike, though the first and the third are not.
        ((0, 90, 20), True),  # One speaker says the same twice.
        ((0, 20, 90), False),
        ((90, 0, 20), False),
        ((0, 90, 27), False),
        ((0, 0, 90, 180), False),
    ],
)
def test_repetition_rules_are_the_papers(angles, ends):
    assert repeats(at(*angles), 0.9) is ends


class Scripted(Arena):
    """Act 0 always says the same, and act 1 always something new."""

    def replies_to(self, cues):
        return [[(f"new after {cue.last}" if cue.act else "same", 0.5)] for cue in cues]

    def find_ends(self, dialogues):
        return np.array([len(texts) == 6 or (len(texts) > 2 and texts[-1] == texts[-3]) for texts in dialogues])


@pytest.fixture
def model(dagm):
    return load_model(dagm.model)


def test_dialogue_that_never_repeats_ends_at_twenty_turns(model):
    model.repetition.fill_(2)
    (talk,) = Arena(model).play(model.policy("sl"), [Talk(("hello",), (0,))], np.zeros((1, MOST_TURNS)))
    assert (len(talk), len(talk.acts), len(talk.relevances)) == (20, 20, 19)
    assert Arena(model).reward_of(talk) == pytest.approx(0.67 * 20 + 0.33 * np.mean(talk.relevances))


def test_batched_and_naive_rollouts_give_the_same_rewards(model):
    states = [Talk(("i saw rice near soup .",), (1,)), Talk(("do you like buses ?", "i saw bikes ."), (0, 1), (0.4,))]
    model.repetition.fill_(0.97)
    draws, arena = np.random.default_rng(0).random((2, 2, MOST_TURNS)), Arena(model)
    batched = arena.rewards(model.policy("sl"), states, draws)
    np.testing.assert_allclose(batched, NaiveArena(model).rewards(model.policy("sl"), states, draws), atol=1e-5)
    assert len(np.unique(batched)) == 4
    assert arena.searched < arena.asked


def test_reinforce_finds_the_act_that_keeps_a_dialogue_going(model):
    policy, arena, openers = model.policy("sl"), Scripted(model), [Talk(("hello",), (0,))] * 6
    with torch.no_grad():
        policy.perceptron[-1].bias[:] = torch.tensor([1.5, -1.5, 0])
    draws, optimiser = np.zeros((1, MOST_TURNS)), torch.optim.Adam(policy.parameters(), 0.01)
    assert len(arena.play(policy, openers[:1], draws)[0]) == 4
    torch.manual_seed(0)
    for _ in range(12):
        reinforce(arena, policy, openers)[0].backward()
        optimiser.step()
        optimiser.zero_grad()
    (talk,) = arena.play(policy, openers[:1], draws)
    assert (len(talk), talk.acts[3]) == (6, 1)


def test_policy_is_moved_back_only_as_far_as_relevance_needs(model):
    class Rambling(Scripted):
        def replies_to(self, cues):
            return [[(f"new after {cue.last}", 0.1 if cue.act else 0.9)] for cue in cues]

    before, after, openers = model.policy("sl"), model.policy("rl"), [Talk(("hello",), (0,))]
    with torch.no_grad():
        for policy, lead in ((before, -3), (after, 7)):
            policy.perceptron[-1].weight.zero_()
            policy.perceptron[-1].bias[:] = torch.tensor([0, lead, 0])
    with torch.autocast("cpu"):
        assert hold_relevance(Rambling(model), before, after, openers) == 0.25
    assert after.perceptron[-1].bias.tolist() == [0, -0.5, 0]
    assert hold_relevance(Rambling(model), before, after, openers) == 1
