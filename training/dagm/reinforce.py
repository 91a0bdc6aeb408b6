"""Improving the policy by REINFORCE."""

from collections.abc import Sequence
from copy import deepcopy
from statistics import fmean

import numpy as np
import torch

from training.dagm.model import MOST_TURNS
from training.dagm.policy import Policy
from training.dagm.selfplay import Arena, Talk

HALVINGS = 4


def reinforce(arena: Arena, policy: Policy, openers: Sequence[Talk]) -> tuple[torch.Tensor, dict[str, float]]:
    """A loss, summed over the openers, whose gradient is that of equation 9; and figures of the dialogues played.

    The baseline is the mean reward over acts, so every act's reward is known anyway. The gradient is therefore taken
    in expectation over the acts and not for one sampled act, which leaves it the same on average and far less noisy.
    """
    settings, random = arena.model.settings, np.random.default_rng(int(torch.randint(2**62, ())))
    draws, explore = random.random((2, len(openers), MOST_TURNS))
    played = arena.play(policy, openers, draws, explore=explore)
    states = [
        talk.until(turns + 1) for talk in played for turns in random.permutation(len(talk) - 1)[: settings.states]
    ]
    rewards = arena.rewards(policy, states, random.random((len(states), settings.rollouts, MOST_TURNS)))
    # Autocast's copies of the weights were made without gradients.
    torch.clear_autocast_cache()
    shares = policy.logits(arena.states_of(policy, states)).softmax(dim=1)[:, policy.known]
    advantages = torch.from_numpy(rewards - rewards.mean(axis=1, keepdims=True)).to(shares)
    measures = {
        "reward": float((shares.detach().cpu().numpy() * rewards).sum(axis=1).mean()),
        "dialogue length": fmean(map(len, played)),
    }
    return -(shares * advantages).sum(dim=1).mean() * len(openers), measures


@torch.no_grad()
def hold_relevance(arena: Arena, before: Policy, after: Policy, openers: Sequence[Talk]) -> float:
    """Move `after` back towards `before` until relevance is within its limit. Returns the share of the way it keeps.

    A turn is worth twice the whole range of relevance, so the reward alone lets a policy ramble for length's sake.
    """
    draws, learnt = np.random.default_rng(0).random((len(openers), MOST_TURNS)), deepcopy(after)

    def go(share: float) -> None:
        for weight, start, end in zip(after.parameters(), before.parameters(), learnt.parameters(), strict=True):
            weight.copy_(start.lerp(end, share))
        # Autocast would go on using its copies of the old weights.
        torch.clear_autocast_cache()

    def relevance(policy: Policy) -> float:
        return fmean(talk.relevance for talk in arena.play(policy, openers, draws))

    least = (1 - arena.model.settings.relevance_loss) * relevance(before)
    if relevance(after) >= least:
        return 1
    kept = 0.0
    for halving in range(1, HALVINGS + 1):
        go(kept + 0.5**halving)
        kept += 0.5**halving * (relevance(after) >= least)
    go(kept)
    return kept
