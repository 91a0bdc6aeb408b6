import itertools
import json

import krippendorff
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from benchmarks.crowds import Crowd
from dialoguegraph.agreement import bootstrap, cohen, measure
from dialoguegraph.agreement.fleiss import in_words
from dialoguegraph.errors import Refused

quick = settings(max_examples=40, deadline=None, derandomize=True)
# The oracles divide by zero where a figure is undefined.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::UserWarning")


def table(*items):
    """Each item is a string with a letter per rater, and a space for a blank label."""
    rows = [(f"t{task}", f"w{rater}", label) for task, item in enumerate(items) for rater, label in enumerate(item)]
    return pa.table({name: [row[place] for row in rows] for place, name in enumerate(["task", "worker", "label"])})


def grids(letters):
    return st.integers(2, 5).flatmap(
        lambda raters: st.lists(st.text(letters, min_size=raters, max_size=raters), min_size=1, max_size=12)
    )


def like(oracle):
    return None if oracle is None or not np.isfinite(oracle) else pytest.approx(oracle, abs=1e-9)


def statsmodels_kappa(items):
    return fleiss_kappa(aggregate_raters([list(item) for item in items])[0])


@quick
@given(grids("abcd"))
def test_kappa_matches_statsmodels_overall_and_for_each_label_against_the_rest(items):
    report = measure(table(*items))
    assert report["fleiss_kappa"] == like(statsmodels_kappa(items))
    for row in report["per_label"]:
        assert row["kappa"] == like(statsmodels_kappa([[label == row["label"] for label in item] for item in items]))


@quick
@given(grids("abc "))
def test_alpha_matches_krippendorff_with_missing_labels(items):
    items = [*items, "ab".ljust(len(items[0]))]
    data = np.array([[np.nan if label == " " else ord(label) for label in item] for item in items]).T
    expected = krippendorff.alpha(data, level_of_measurement="nominal")
    assert measure(table(*items))["krippendorff_alpha"] == like(expected)


@quick
@given(grids("abc "))
def test_each_pair_matches_scikit_learn_on_the_items_that_both_labelled(items):
    expected = {}
    for a, b in itertools.combinations(range(len(items[0])), 2):
        if shared := [(item[a], item[b]) for item in items if " " not in (item[a], item[b])]:
            expected[f"w{a}", f"w{b}"] = len(shared), like(cohen_kappa_score(*zip(*shared, strict=True)))
    pairs = measure(table(*items))["pairs"]
    assert {(row["first"], row["second"]): (row["items"], row["kappa"]) for row in pairs} == expected


@quick
@given(grids("abc "))
def test_leaving_a_rater_out_equals_measuring_without_them(items):
    labels = table(*items)
    for row in measure(labels)["per_rater"]:
        others = labels.filter(pa.compute.field("worker") != row["worker"])
        assert row["kappa_without"] == like(measure(others)["fleiss_kappa"])


@quick
@given(grids("abc "))
def test_every_undefined_figure_is_null_with_a_reason(items):
    report = measure(table(*items))
    json.dumps(report, allow_nan=False)
    assert (report["fleiss_kappa"] is None) == bool(report["reason"])
    assert all((row["kappa"] is None) == bool(row["reason"]) for row in report["per_label"] + report["pairs"])


def test_uneven_items_weigh_the_same_and_single_labels_are_left_out():
    report = measure(table("aa", "abbb", "c"))
    observed, by_chance = (1 + 1 / 2) / 2, (5 / 8) ** 2 + (3 / 8) ** 2
    assert report["fleiss_kappa"] == pytest.approx((observed - by_chance) / (1 - by_chance))
    assert (report["items"], report["items_left_out"], report["raters"], report["labels"]) == (2, 1, 4, 7)
    assert "different numbers of raters" in report["method"]


@pytest.mark.parametrize(
    ("items", "reason"),
    [((), "no labels"), (("  ",), "no labels"), (("a", "b"), "two raters"), (("aaa", "aa"), "is the same")],
)
def test_kappa_is_undefined_without_variety(items, reason):
    report = measure(table(*items))
    assert (report["fleiss_kappa"], report["krippendorff_alpha"], report["fleiss_kappa_interval"]) == (None,) * 3
    assert reason in report["reason"]


def test_a_raters_last_label_of_an_item_counts():
    assert measure(pa.concat_tables([table("cb", "b"), table("aa", " b")])) == measure(table("aa", "bb"))


def test_each_topic_is_measured_on_its_own_items():
    labels = table("aa", "bb", "ab", "ba", "aa", "ab").append_column("topic", [[*"xxxxyyyyzz", None, None]])
    rows = measure(labels)["per_topic"]
    assert [(row["topic"], row["items"], row["kappa"]) for row in rows] == [("x", 2, 1), ("y", 2, -1), ("z", 1, None)]


def test_confusion_raters_and_disputes_of_a_small_table():
    report = measure(table("aab", "aaa", "abc"))
    shares = {cell["label"] + cell["other"]: cell["share"] for cell in report["confusion"]}
    expected = {"aa": 2 / 3, "ab": 1 / 4, "ac": 1 / 12, "ba": 3 / 4, "bc": 1 / 4, "ca": 1 / 2, "cb": 1 / 2}
    assert shares == pytest.approx(expected)
    assert [row["agreement"] for row in report["per_rater"]] == pytest.approx([1 / 2, 1 / 2, 1 / 3])
    assert (report["items_disputed"], report["most_disputed"]) == (2, ["t2", "t0"])


@pytest.mark.parametrize("blocks", [2_000, 150])
def test_the_interval_is_as_wide_as_kappa_varies_between_samples(blocks, monkeypatch):
    monkeypatch.setattr(bootstrap, "MAX_BLOCKS", blocks)
    crowd = Crowd(items=400, accuracy=(0.7, 0.7))
    samples = [np.array(crowd.label(seed)[0]["label"]).reshape(-1, 3) for seed in range(100)]
    spread = np.std([statsmodels_kappa(sample) for sample in samples])
    report = measure(crowd.label()[0])
    low, high = report["fleiss_kappa_interval"]
    assert low < report["fleiss_kappa"] < high
    assert high - low == pytest.approx(2 * 1.96 * spread, rel=0.2)


def test_a_label_that_no_two_raters_agree_on_has_no_interval():
    rows = measure(table(*["aa", "bb", "ab", "ac"] * 10))["per_label"]
    assert [(row["label"], row["interval"] is None) for row in rows] == [("a", False), ("b", False), ("c", True)]


def test_the_interval_ignores_row_order_and_ids():
    labels = Crowd(items=100).label()[0]
    renamed = labels.set_column(0, "task", pa.compute.utf8_reverse(labels["task"]))[::-1]
    assert measure(renamed)["fleiss_kappa_interval"] == pytest.approx(measure(labels)["fleiss_kappa_interval"])


def test_only_the_busiest_raters_are_paired(monkeypatch):
    monkeypatch.setattr(cohen, "MAX_RATERS", 2)
    report = measure(table("aab", " ab", " bb"))
    assert [(row["first"], row["second"], row["items"]) for row in report["pairs"]] == [("w1", "w2", 3)]


def test_free_text_in_place_of_labels_is_refused():
    labels = pa.table({"task": range(1_001), "worker": ["w"] * 1_001, "label": range(1_001)})
    with pytest.raises(Refused, match="1,001 different labels"):
        measure(labels)


def test_a_missing_column_is_named():
    with pytest.raises(Refused, match="lacks worker"):
        measure(table("ab").drop_columns("worker"))


def test_kappa_in_words():
    words = [in_words(kappa) for kappa in (-0.1, 0, 0.2, 0.45, 1)]
    assert words == ["poor", "slight", "slight", "moderate", "almost perfect"]
