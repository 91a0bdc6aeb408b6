import itertools
from statistics import mean

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialoguegraph.agreement.act_statistics import describe_acts


def describe(acts, parents):
    ends = np.array([row not in parents for row in range(len(acts))], bool)
    return describe_acts(pa.chunked_array([acts], pa.string()), np.array(parents, int), ends)


def average(values):
    return pytest.approx(mean(values)) if values else None


def test_a_shared_prefix_counts_once():
    statistics = describe(["CM.Q", "CM.A", "CM.A", "CS.A", None], [-1, 0, 0, 0, 0])
    assert [(row["act"], row["share"]) for row in statistics["frequencies"]] == [
        ("CM.A", 0.5),
        ("CM.Q", 0.25),
        ("CS.A", 0.25),
    ]
    assert statistics["transitions"] == [
        {"act": "CM.Q", "next": "CM.A", "count": 2, "share": 2 / 3},
        {"act": "CM.Q", "next": "CS.A", "count": 1, "share": 1 / 3},
    ]
    assert (statistics["utterances"], statistics["dialogues"]) == (4, 3)
    assert statistics["context"]["share_questions_maintaining"] == 1 / 3


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(["CM.S", "CM.Q", "CS.S", "CS.Q", "O"]), st.integers(1, 2)), max_size=30))
def test_context_figures_equal_a_count_over_spelt_out_dialogues(nodes):
    acts = ["CM.S", *(act for act, _ in nodes)]
    parents = [-1, *(row - back for row, (_, back) in enumerate(nodes, 1))]
    lines = []
    for act, parent in zip(acts, parents, strict=True):
        lines.append([*(lines[parent] if parent >= 0 else []), act])
    dialogues = [line for row, line in enumerate(lines) if row not in parents]
    switches = [[turn for turn, act in enumerate(line) if act[:2] == "CS"] for line in dialogues]
    both = list(zip(dialogues, switches, strict=True))
    runs = [
        list(run) for line in dialogues for kind, run in itertools.groupby(line, lambda act: act[:2]) if kind == "CM"
    ]
    assert describe(acts, parents)["context"] == {
        "share_with_switch": average([bool(turns) for turns in switches]),
        "share_short_with_switch": average([bool(turns) for line, turns in both if len(line) < 5]),
        "share_long_with_switch": average([bool(turns) for line, turns in both if len(line) > 10]),
        "share_with_consecutive_switches": average([1 in np.diff(turns) for turns in switches]),
        "turns_with_switch": average([len(line) for line, turns in both if turns]),
        "turns_without_switch": average([len(line) for line, turns in both if not turns]),
        "turns_before_switch": average([int(gap) for turns in switches for gap in np.diff([0, *turns]) if gap]),
        "share_questions_maintaining": average([act == "CM.Q" for act in acts if act[:2] == "CM"]),
        "share_questions_switching": average([act == "CS.Q" for act in acts if act[:2] == "CS"]),
        "turns_of_context_with_question": average([len(run) for run in runs if "CM.Q" in run]),
        "turns_of_context_without_question": average([len(run) for run in runs if "CM.Q" not in run]),
    }


def test_another_scheme_has_transitions_but_no_figures_on_context():
    statistics = describe(["ask", "tell"], [-1, 0])
    assert statistics["transitions"] == [{"act": "ask", "next": "tell", "count": 1, "share": 1}]
    assert set(statistics["context"].values()) == {None}
    assert "CM.* and CS.*" in statistics["reason"]
