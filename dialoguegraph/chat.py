"""What a generator is asked and what it answers. Nothing here needs torch."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from dialoguegraph.errors import Refused

GENERATORS = ("plato", "dagm")
VARIANTS: dict[str, dict[str, dict[str, Any]]] = {
    "plato": {"no-switch": {"switch": False}},
    "dagm": {"sl": {"policy": "sl"}},
}
"""For each generator's recipe, what `NAME:VARIANT` changes in a prompt."""


def require_generator(recipe: str) -> None:
    if recipe not in GENERATORS:
        raise Refused(f"This is a model of the recipe {recipe}. Only {' and '.join(GENERATORS)} models can talk.")


@dataclass(frozen=True)
class Prompt:
    """A generator keeps no state: the same prompt gets the same reply."""

    turns: Sequence[str]
    """The dialogue so far, oldest first. What is past the model's window is cut from the start."""
    act: str | None = None
    """DAGM: the act to use in place of the policy's choice."""
    policy: str = "rl"
    """DAGM: `rl` is the policy after self-play, and `sl` the one before."""
    every_act: bool = False
    """DAGM: also give the reply under each act."""
    switch: bool = True
    """PLATO-JDS: whether a change of topic cuts off the earlier turns."""
    max_tokens: int | None = None
    seed: int = 0


@dataclass(frozen=True)
class Candidate:
    text: str
    score: float
    """How well it fits the dialogue, as the ranker's share among the candidates."""
    flaw: str = ""
    """Why it was put last, if it was."""


@dataclass(frozen=True)
class Reply:
    text: str
    cut: bool = False
    """Whether it ended at the length limit."""
    prompt_tokens: int = 0
    reply_tokens: int = 0

    switched: bool = False
    topic_score: float | None = None
    threshold: float | None = None
    candidates: list[Candidate] = field(default_factory=list)
    """PLATO-JDS: one for each latent, best first."""

    act: str | None = None
    act_probabilities: dict[str, float] = field(default_factory=dict)
    act_replies: dict[str, str] = field(default_factory=dict)
