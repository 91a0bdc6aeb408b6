import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from dialoguegraph.forest import Forest
from training.dialogues import Dialogues
from training.packs import Pack, Window, group_replies


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 5), st.integers(4, 30))
def test_tiling_gives_each_reply_once_below_its_true_ancestors_within_the_window(seed, turns, tokens):
    random = np.random.default_rng(seed)
    parents = np.array([-1] + [random.integers(max(0, row - 3), row) for row in range(1, 40)])
    dialogues, lengths = Dialogues([""] * 40, np.zeros(40, int), parents, None), np.append(random.integers(1, 9, 40), 0)
    reach, windows = Window(turns, tokens).tile(dialogues, lengths, random.random(40) < 0.1)
    replies = Forest(None, parents).depth_first()[1:]
    pack = Pack.of(dialogues, group_replies(replies, windows[parents[replies]], lengths, 20), reach)

    assert sorted(pack.rows[pack.replies]) == list(range(1, 40))
    below = pack.parents >= 0
    assert parents[pack.rows[below]].tolist() == pack.rows[pack.parents[below]].tolist()
    depths, read = pack.depths[pack.replies], pack.sum_above(lengths[pack.rows])[pack.replies]
    assert depths.tolist() == pack.sum_above(np.ones(len(pack.rows), int))[pack.replies].tolist()
    assert ((depths >= 1) & (depths <= turns) & ((read <= tokens) | (depths == 1))).all()


def test_sliding_drops_whole_utterances_oldest_first_and_always_keeps_one():
    dialogues, lengths = Dialogues.from_turns([""] * 6), np.array([2, 2, 2, 2, 7, 20, 0])
    assert Window(3, 9).slide(dialogues, lengths, np.arange(6)).tolist() == [1, 2, 3, 3, 2, 1]
