"""Checking that the figures in an uploaded model's description are of the shapes that pages draw."""

from typing import Any

from dialoguegraph.errors import Refused
from dialoguegraph.recipes import MODEL_FILE, RECIPES, SavedModel


def check_description(saved: SavedModel) -> None:
    size = len(saved.acts)
    confusion, per_act, curve = (saved.details.get(name) or [] for name in ("confusion", "per_act", "curve"))
    figures = {name: value for name, value in saved.metrics.items() if name != "reason"}
    checks = {
        "text": not holds_nul(vars(saved)),
        "acts": all(isinstance(act, str) for act in saved.acts),
        "metrics": all(map(is_figure, figures.values())) and set(RECIPES[saved.recipe].metrics) <= set(figures),
        "confusion": not confusion or (is_list(confusion, size) and all(is_counts(row, size) for row in confusion)),
        "per_act": is_table(per_act, "act", ["precision", "recall", "f1", "support"]),
        "control": is_table(
            saved.details.get("control") or [],
            "act",
            ["act_match", "act_match_unchecked", "commonest_reply", "share_sl", "share_rl"],
        ),
        "curve": is_table(curve, "threshold", ["threshold", "precision", "recall"]),
    }
    for name, passed in checks.items():
        if not passed:
            raise Refused(f"{MODEL_FILE} has no valid '{name}'. Upload it as training wrote it.", field="file")


def is_figure(value: Any) -> bool:
    return value is None or type(value) in (int, float)


def is_list(value: Any, size: int) -> bool:
    return isinstance(value, list) and len(value) == size


def is_counts(row: Any, size: int) -> bool:
    return is_list(row, size) and all(type(count) is int and 0 <= count < 2**40 for count in row)


def is_table(rows: Any, key: str, figures: list[str]) -> bool:
    return isinstance(rows, list) and all(
        isinstance(row, dict)
        and set(row) == {key, *figures}
        and row[key] is not None
        and all(is_figure(row[name]) for name in figures)
        for row in rows
    )


def holds_nul(value: Any) -> bool:
    """PostgreSQL cannot store it."""
    if isinstance(value, dict):
        return any(map(holds_nul, [*value, *value.values()]))
    if isinstance(value, list):
        return any(map(holds_nul, value))
    return isinstance(value, str) and "\0" in value
