"""Metrics in words, for pages and terminals."""

from dataclasses import dataclass
from typing import Any

from dialoguegraph.recipes import RECIPES

# A metric that is not listed is shown under its own name.
TITLES = {
    "macro_f1": "Macro-F1",
    "auc": "AUC",
    "majority_accuracy": "Majority class",
    "rater_agreement": "Raters' own agreement",
    "past_only_accuracy": "Accuracy, past only",
    "past_only_macro_f1": "Macro-F1, past only",
    "latents_used": "Latents in use",
    "recall_at_1": "True reply first among 10",
    "act_match": "Replies with the forced act",
    "length_sl": "Dialogue length, supervised",
    "length_rl": "Dialogue length, self-play",
    "distinct_2": "Distinct-2",
}
PERCENTAGES = {"accuracy", "past_only_accuracy", "majority_accuracy", "rater_agreement", "precision", "recall"}
PERCENTAGES |= {"recall_at_1", "act_match", "act_match_unchecked", "commonest_reply"}
PERCENTAGES |= {"policy_accuracy", "bigram_accuracy"}
PERCENTAGES |= {"share_sl", "share_rl"}


@dataclass(frozen=True)
class Figure:
    title: str
    text: str


def figure(name: str, value: Any) -> Figure:
    title = TITLES.get(name) or name.replace("_", " ").capitalize()
    if value is None:
        return Figure(title, "–")
    if name in PERCENTAGES:
        return Figure(title, f"{value:.1%}")
    return Figure(title, f"{value:,}" if isinstance(value, int) else f"{value:.{3 if abs(value) < 2 else 1}f}")


def figures(metrics: dict[str, Any]) -> dict[str, Figure]:
    return {name: figure(name, value) for name, value in metrics.items() if name != "reason"}


def headline(recipe: str, metrics: dict[str, Any] | None) -> list[Figure]:
    """The figures that matter most, in their order. Tagging has none of its own, so all of its counts are given."""
    if metrics is None:
        return []
    shown = figures(metrics)
    return [shown[name] for name in (RECIPES[recipe].metrics if recipe in RECIPES else shown) if name in shown]
