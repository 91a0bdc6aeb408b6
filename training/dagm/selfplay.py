"""Self-play (Xu et al. 2018, section 3.2). All dialogues advance together, and no beam is searched twice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, Self

import numpy as np
import torch
from scipy.special import expit

from training.dagm.model import MOST_TURNS, Cue, Dagm, answer_cues, draw
from training.dagm.policy import Policy
from training.dialogues import Dialogues, chunks
from training.generator import sample

MOST_CACHED = 300_000
TEXTS_AT_ONCE = 512


@dataclass(frozen=True)
class Talk:
    texts: tuple[str, ...]
    acts: tuple[int, ...]
    relevances: tuple[float, ...] = ()
    """One for each turn after the first."""

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def relevance(self) -> float:
        return fmean(self.relevances)

    def until(self, turns: int) -> Self:
        return type(self)(self.texts[:turns], self.acts[:turns], self.relevances[: turns - 1])

    def then(self, text: str, act: int, relevance: float) -> Self:
        return replace(
            self, texts=(*self.texts, text), acts=(*self.acts, act), relevances=(*self.relevances, relevance)
        )


def in_parts(items: Any) -> list[Any]:
    """The paper's update has tens of thousands of rollouts, too many for one pass of a network."""
    return chunks(items, TEXTS_AT_ONCE)


def repeats(vectors: Sequence[np.ndarray], threshold: float) -> bool:
    """Whether a dialogue, as unit vectors, ends in a loop: three turns alike, or one speaker's last two."""
    if len(vectors) < 3:
        return False
    first, second, third = vectors[-3:]
    return bool(first @ third > threshold or (first @ second > threshold and second @ third > threshold))


class Arena:
    """The generator is frozen, so a cue always gives the same replies, with the same relevance and vectors."""

    def __init__(self, model: Dagm) -> None:
        self.model, self.threshold = model, model.repetition.item()
        self.beams: dict[Cue, list[tuple[str, float]]] = {}
        self.vectors: dict[str, np.ndarray] = {}
        self.asked = self.searched = 0

    def replies_to(self, cues: Sequence[Cue]) -> list[list[tuple[str, float]]]:
        """The best few replies to each cue, each with its relevance."""
        if len(self.beams) > MOST_CACHED:
            self.beams.clear()
            self.vectors.clear()
        model, new = self.model, list(dict.fromkeys(cue for cue in cues if cue not in self.beams))
        self.asked, self.searched = self.asked + len(cues), self.searched + len(new)
        for part in in_parts(new):
            beams = [list(map(model.detokenize, beam)) for beam in model.search(part)]
            dialogues, rows = answer_cues(part, beams)
            relevances = iter(expit(model.relevance_logits(dialogues, dialogues.parents[rows], rows)).tolist())
            self.beams |= {
                cue: [(text, next(relevances)) for text in beam] for cue, beam in zip(part, beams, strict=True)
            }
        return [self.beams[cue] for cue in cues]

    def find_ends(self, dialogues: Sequence[Sequence[str]]) -> np.ndarray:
        new = dict.fromkeys(text for texts in dialogues for text in texts[-3:] if text not in self.vectors)
        for part in in_parts(sorted(new, key=len)):
            self.vectors |= dict(zip(part, self.model.represent(part).cpu().numpy(), strict=True))
        return np.array(
            [
                len(texts) >= MOST_TURNS or repeats([self.vectors[text] for text in texts[-3:]], self.threshold)
                for texts in dialogues
            ]
        )

    def states_of(self, policy: Policy, talks: Sequence[Talk]) -> torch.Tensor:
        dialogues, lasts = Dialogues.from_chains([talk.texts for talk in talks])
        return self.model.policy_states(policy, dialogues, np.concatenate([talk.acts for talk in talks]))[lasts]

    @torch.no_grad()
    def play(
        self,
        policy: Policy,
        talks: Sequence[Talk],
        draws: np.ndarray,
        first_acts: np.ndarray | None = None,
        explore: np.ndarray | None = None,
    ) -> list[Talk]:
        """Continue the dialogues to their ends, with the policy's likeliest act or, to explore, a sample of it.

        `draws` has a random number for each dialogue and turn, which picks the reply. `explore` does so for the act.
        """
        distinct = {talk: number for number, talk in enumerate(dict.fromkeys(talks))}
        states = self.states_of(policy, list(distinct))[[distinct[talk] for talk in talks]]
        talks, going = list(talks), np.arange(len(talks))
        while True:
            shares = policy.logits(states).softmax(dim=1).cpu().numpy()
            now = going, [len(talks[number]) for number in going]
            acts = shares.argmax(axis=1) if explore is None else sample(shares, explore[now])
            acts, first_acts = acts if first_acts is None else first_acts, None
            cues = [Cue.after(talks[number].texts, act) for number, act in zip(going, acts.tolist(), strict=True)]
            for number, cue, beam, chance in zip(going, cues, self.replies_to(cues), draws[now], strict=True):
                text, relevance = draw(beam, chance)
                talks[number] = talks[number].then(text, cue.act, relevance)
            alive = ~self.find_ends([talks[number].texts for number in going])
            going = going[alive]
            if not len(going):
                return talks
            said = self.model.tokenize([talks[number].texts[-1] for number in going])
            turns = torch.cat(list(map(policy.read, in_parts(said), in_parts(acts[alive]))))
            states = policy.advance(states[alive], turns)

    def reward_of(self, talk: Talk) -> float:
        settings = self.model.settings
        return settings.length_weight * len(talk) + settings.relevance_weight * talk.relevance

    def rewards(self, policy: Policy, states: Sequence[Talk], draws: np.ndarray) -> np.ndarray:
        """Equation 7 as (state, known act), from draws as (state, rollout, turn).

        Every act gets the same draws, so that luck weighs less in the differences between them.
        """
        acts, rollouts = self.model.known_acts, draws.shape[1]
        state, act, rollout = np.indices((len(states), len(acts), rollouts)).reshape(3, -1)
        played = self.play(policy, [states[number] for number in state], draws[state, rollout], np.array(acts)[act])
        return np.reshape([self.reward_of(talk) for talk in played], (len(states), len(acts), rollouts)).mean(axis=2)
