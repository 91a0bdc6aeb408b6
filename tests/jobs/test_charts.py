from hypothesis import given, settings
from hypothesis import strategies as st

from crowd.jobs.charts import BOTTOM, LEFT, RIGHT, TOP, round_ticks, stage_charts
from dialoguegraph.recipes import Stage


def test_ticks_are_round():
    assert round_ticks(0.43, 1.92) == [0, 0.5, 1, 1.5, 2]
    assert round_ticks(0, 1) == [0, 0.2, 0.4, 0.6, 0.8, 1]


def test_a_stage_without_losses_has_no_chart():
    assert stage_charts(Stage("tagging", steps=10, step=3)) == []


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=30), st.integers(30, 10**9))
def test_every_point_is_inside_the_axes(losses, steps):
    (chart,) = stage_charts(Stage("acts", steps, len(losses), list(enumerate(losses, start=1))))
    [(_, points)] = chart.lines
    assert len(points) == len(losses)
    assert all(LEFT <= x <= RIGHT and TOP <= y <= BOTTOM for x, y in points)
    assert 2 <= len(chart.y.ticks) <= 8
