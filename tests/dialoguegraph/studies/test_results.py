import json

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa
from statsmodels.stats.multitest import multipletests

from dialoguegraph.agreement.latex import to_latex
from dialoguegraph.agreement.tables import long_form
from dialoguegraph.studies.paired import NO_SPREAD, TOO_FEW, compare
from dialoguegraph.studies.results import Length, analyse
from dialoguegraph.studies.scale import Score
from dialoguegraph.studies.tables import result_tables

MODELS = ["a", "b", "c"]


def scores_of(grid, models=MODELS):
    """`grid` is models by items by lines by raters."""
    return [
        Score(f"i{item}", models[model], "quality", f"{model}-{item}-{line}", f"w{rater}", int(score))
        for (model, item, line, rater), score in np.ndenumerate(grid)
    ]


def test_figures_match_scipy_and_statsmodels():
    chances = np.array([0.3, 0.45, 0.7])[:, None, None, None]
    grid = np.random.default_rng(0).binomial(2, chances, (3, 20, 2, 3))
    (question,) = analyse(MODELS, ["quality"], scores_of(grid), [])["questions"]

    means = grid.mean(axis=(2, 3))
    for found, scores, by_item in zip(question["models"], grid, means, strict=True):
        assert found["mean"] == pytest.approx(scores.mean())
        assert found["interval"] == pytest.approx(stats.ttest_1samp(by_item, 0).confidence_interval())
        assert found["shares"] == pytest.approx(np.bincount(scores.ravel()) / scores.size)
        assert found["kappa"] == pytest.approx(fleiss_kappa(aggregate_raters(scores.reshape(-1, 3))[0]))
    assert question["kappa"] == pytest.approx(fleiss_kappa(aggregate_raters(grid.reshape(-1, 3))[0]))
    tests = [stats.ttest_rel(means[first], means[second]) for first, second in [(0, 1), (0, 2), (1, 2)]]
    adjusted = multipletests([test.pvalue for test in tests], method="holm")[1]
    for found, test, holm in zip(question["comparisons"], tests, adjusted, strict=True):
        assert [found["t"], found["p"], found["p_holm"]] == pytest.approx([test.statistic, test.pvalue, holm])
        assert found["interval"] == pytest.approx(test.confidence_interval())


def test_a_comparison_uses_only_the_items_that_both_have():
    (row,) = compare({"a": {"x": 2, "y": 1, "z": 0}, "b": {"y": 0, "x": 0, "w": 2}})
    assert (row["items"], row["mean"], row["t"]) == (2, 1.5, pytest.approx(3))


@pytest.mark.parametrize(("items", "reason"), [(0, TOO_FEW), (1, TOO_FEW), (4, NO_SPREAD)])
def test_undefined_figures_are_null_with_a_reason(items, reason):
    results = analyse(MODELS, ["quality"], scores_of(np.ones((3, items, 1, 3))), [])
    (question,) = results["questions"]
    assert {(row["interval"], row["kappa"], row["reason"]) for row in question["models"]} == {(None, None, reason)}
    assert {(row["p"], row["reason"]) for row in question["comparisons"]} == {(None, reason)}
    assert "NaN" not in json.dumps(results)
    assert reason in " ".join(filter(None, long_form(result_tables(results))["reason"].to_pylist()))


def test_a_reply_that_two_models_share_is_one_item_of_the_overall_kappa():
    scores = scores_of(np.random.default_rng(1).integers(0, 3, (1, 10, 1, 3)))
    more = [*scores, *(row._replace(model="b") for row in scores[:9])]
    alone, shared = (analyse(MODELS, ["quality"], rows, []) for rows in (scores, more))
    assert (shared["questions"][0]["kappa"], shared["raters"]) == (alone["questions"][0]["kappa"], alone["raters"])


def test_lengths_are_averaged_within_an_opener_first():
    chats = [("x", "p", 3, "gave_up"), ("x", "q", 5, "repeated"), ("y", "p", 9, "gave_up"), ("z", "q", 5, "limit")]
    results = analyse(["a"], [], [], [Length(item, "a", *rest) for item, *rest in chats])
    (model,) = results["lengths"]["models"]
    assert (model["mean"], model["items"], model["dialogues"]) == (6, 3, 4)
    assert model["counts"] == [[3, 1], [5, 2], [9, 1]]
    assert model["endings"] == {"gave_up": 0.5, "repeated": 0.25, "limit": 0.25}
    assert [(row["worker"], row["mean_length"]) for row in results["raters"]] == [("p", 6), ("q", 5)]


def test_latex_keeps_names_as_text_and_shows_no_p_of_zero():
    grid = np.random.default_rng(0).binomial(2, np.array([0.1, 0.9])[:, None, None, None], (2, 30, 1, 3))
    names = ["a_1", r"\input{b}"]
    latex = to_latex(result_tables(analyse(names, ["quality"], scores_of(grid, names), [])))
    assert r"a\_1 & \textbackslash{}input\{b\} & 30" in latex
    assert r"\textless{}0.001 & \textless{}0.001" in latex


def test_lines_that_only_repeat_their_dialogues_scores_do_not_narrow_kappas_interval():
    grid = np.random.default_rng(2).integers(0, 3, (2, 15, 1, 3))
    one, many = (analyse(MODELS, ["quality"], scores_of(grid.repeat(lines, axis=2)), []) for lines in (1, 8))
    low, high = one["questions"][0]["kappa_interval"]
    assert low < one["questions"][0]["kappa"] < high
    assert many["questions"][0]["kappa_interval"] == pytest.approx([low, high])
