"""Ratings as preference pairs, in TRL's conversational format."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple


class Rated(NamedTuple):
    model: str
    lines: Sequence[str]
    # The mean of all the scores that it got.
    score: float


def preference_pairs(context: Sequence[str], rated: Sequence[Rated], *, whole: bool) -> Iterator[dict[str, Any]]:
    """Each two continuations of one context whose scores differ. Roles alternate backwards from the assistant's.

    A reply follows a `prompt`. A `whole` dialogue has none, which TRL calls an implicit prompt.
    """
    distinct = {tuple(each.lines): each for each in reversed(rated)}
    for better, worse in combinations(sorted(distinct.values(), key=lambda each: (-each.score, each.model)), 2):
        if better.score > worse.score:
            chosen, rejected = _messages([*context, *better.lines]), _messages([*context, *worse.lines])
            shared = 0 if whole else len(context)
            yield {
                **({} if whole else {"prompt": chosen[:shared]}),
                "chosen": chosen[shared:],
                "rejected": rejected[shared:],
                "score_chosen": better.score,
                "score_rejected": worse.score,
                "model_chosen": better.model,
                "model_rejected": worse.model,
            }


def _messages(texts: Sequence[str]) -> list[dict[str, str]]:
    return [
        {"role": "assistant" if (len(texts) - index) % 2 else "user", "content": text}
        for index, text in enumerate(texts)
    ]
