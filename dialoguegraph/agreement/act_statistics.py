"""How acts are used, after section 2.3 of "Towards Explainable and Controllable Open Domain Dialogue Generation with
Dialogue Acts".

Frequencies count each utterance once and transitions each edge, however many dialogues share them. The figures on
context are over the complete dialogues in which every turn has an act, and need acts named CM.* and CS.*.
"""

from typing import TypedDict

import numpy as np
import pyarrow as pa

from dialoguegraph.agreement.votes import number, tally
from dialoguegraph.forest import strides, sum_above

SHORT, LONG = 5, 10
CONTEXT_FIGURES = {
    "share_with_switch": "Dialogues that switch context",
    "share_short_with_switch": f"Dialogues under {SHORT} turns that switch",
    "share_long_with_switch": f"Dialogues over {LONG} turns that switch",
    "share_with_consecutive_switches": "Dialogues with two switches in a row",
    "turns_with_switch": "Turns in a dialogue that switches",
    "turns_without_switch": "Turns in a dialogue that does not switch",
    "turns_before_switch": "Turns up to a switch, from the start or the last one",
    "share_questions_maintaining": "Questions among CM.* utterances",
    "share_questions_switching": "Questions among CS.* utterances",
    "turns_of_context_with_question": "Turns in a run of CM.* with a question",
    "turns_of_context_without_question": "Turns in a run of CM.* without a question",
}


class Frequency(TypedDict):
    act: str
    utterances: int
    share: float


class Transition(TypedDict):
    act: str
    next: str
    count: int
    share: float


class ActStatistics(TypedDict):
    utterances: int
    dialogues: int
    frequencies: list[Frequency]
    transitions: list[Transition]
    context: dict[str, float | None]
    reason: str | None


def describe_acts(acts: pa.ChunkedArray, parents: np.ndarray, ends: np.ndarray) -> ActStatistics:
    """Takes each utterance's act or null, its parent's row or -1, and whether a complete dialogue ends at it."""
    known = acts.is_valid().to_numpy()
    numbers, classes = number(acts.drop_null())
    names = classes.to_pylist()
    act = np.full(len(acts), -1)
    act[known] = numbers
    dialogues = ends & (_sum_up(~known, parents) == 0)
    has_context = any(name.startswith(("CM.", "CS.")) for name in names)
    context = _describe_context(names, act, parents, dialogues) if has_context else dict.fromkeys(CONTEXT_FIGURES)
    reason = "A missing figure has no fully labelled dialogue or utterance to be measured on."
    if names and not has_context:
        reason = "The figures on context need acts named CM.* and CS.*, as in the default scheme."
    return {
        "utterances": len(numbers),
        "dialogues": int(dialogues.sum()),
        "frequencies": [
            {"act": name, "utterances": count, "share": count / len(numbers)}
            for name, count in zip(names, np.bincount(numbers).tolist(), strict=True)
        ],
        "transitions": _transitions(names, act, parents),
        "context": context,
        "reason": reason if None in context.values() else None,
    }


def _transitions(names: list[str], act: np.ndarray, parents: np.ndarray) -> list[Transition]:
    edges = (parents >= 0) & (act >= 0) & (act[parents] >= 0)
    table = tally(act[parents[edges]], act[edges], (len(names), len(names))).tocoo()
    shares = table.data / table.sum(axis=1)[table.row]
    return [
        {"act": names[first], "next": names[second], "count": int(count), "share": share}
        for first, second, count, share in zip(table.row, table.col, table.data, shares.tolist(), strict=True)
    ]


def _describe_context(
    names: list[str], act: np.ndarray, parents: np.ndarray, dialogues: np.ndarray
) -> dict[str, float | None]:
    def having(prefix: str) -> np.ndarray:
        return np.isin(act, [place for place, name in enumerate(names) if name.startswith(prefix)])

    def per_dialogue(values: np.ndarray) -> np.ndarray:
        return _sum_up(values, parents)[dialogues]

    replies, maintains, switches, asks = parents >= 0, having("CM."), having("CS."), having("CM.Q")
    turns = per_dialogue(np.ones(len(act)))
    switched = per_dialogue(switches) > 0
    # The stretches that end in a switch add up to the turns before the last one.
    since_switch = _sum_up(np.ones(len(act)), np.where(switches, -1, parents))[dialogues]

    run_parents = np.where(replies & maintains & maintains[parents], parents, -1)
    run_turns, run_asks = _sum_up(maintains, run_parents), _sum_up(asks, run_parents) > 0

    def over_runs(values: np.ndarray) -> float:
        """Sum what each run of CM.* has at its last turn, which another act follows or the dialogue ends on."""
        return per_dialogue(values[parents] * (replies & ~maintains)).sum() + values[dialogues].sum()

    def run_length(kind: np.ndarray) -> float | None:
        return _ratio(over_runs(run_turns * kind), over_runs(kind))

    return {
        "share_with_switch": _mean(switched),
        "share_short_with_switch": _mean(switched[turns < SHORT]),
        "share_long_with_switch": _mean(switched[turns > LONG]),
        "share_with_consecutive_switches": _mean(per_dialogue(replies & switches & switches[parents]) > 0),
        "turns_with_switch": _mean(turns[switched]),
        "turns_without_switch": _mean(turns[~switched]),
        "turns_before_switch": _ratio((turns - since_switch).sum(), per_dialogue(switches & replies).sum()),
        "share_questions_maintaining": _mean(asks[maintains]),
        "share_questions_switching": _mean(having("CS.Q")[switches]),
        "turns_of_context_with_question": run_length(run_asks),
        "turns_of_context_without_question": run_length(maintains & ~run_asks),
    }


def _sum_up(values: np.ndarray, parents: np.ndarray) -> np.ndarray:
    return sum_above(values.astype(int), strides(parents))


def _mean(values: np.ndarray) -> float | None:
    return _ratio(values.sum(), len(values))


def _ratio(above: float, below: float) -> float | None:
    return float(above / below) if below else None
