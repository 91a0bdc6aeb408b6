"""The results as the page draws them."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from dialoguegraph.agreement.tables import Table, show
from dialoguegraph.studies.results import LengthResults, QuestionResults, Results
from dialoguegraph.studies.scale import SCORES
from dialoguegraph.studies.tables import DECIMALS, length_tables, question_tables, rater_table

SIGNIFICANT = 0.05


def present(results: Results) -> dict[str, Any]:
    rated = [question for question in results["questions"] if any(row["ratings"] for row in question["models"])]
    return {
        "measures": [*map(_question, rated), *([_lengths(results["lengths"])] if results["lengths"] else [])],
        "raters": _listing(rater_table(results)),
    }


def _question(question: QuestionResults) -> dict[str, Any]:
    measure = _measure(question, max(SCORES), *question_tables(question))
    for mark, model in zip(measure["marks"], question["models"], strict=True):
        mark["parts"] = _stack(zip(map(str, SCORES), model["shares"] or [], strict=False))
    interval = f" (95%: {show(question['kappa_interval'], DECIMALS)})" if question["kappa_interval"] else ""
    is_undefined = question["kappa"] is None
    kappa = f"undefined. {question['kappa_reason']}" if is_undefined else show(question["kappa"], DECIMALS)
    return measure | {"kappa": kappa + interval, "scores": SCORES}


def _lengths(lengths: LengthResults) -> dict[str, Any]:
    longest = max(length for model in lengths["models"] for length, _count in model["counts"])
    most = max(count for model in lengths["models"] for _length, count in model["counts"])
    top = 2 * math.ceil(max(longest + 1, *(end for model in lengths["models"] for end in model["interval"] or [0])) / 2)
    measure = _measure(lengths, top, *length_tables(lengths))
    for mark, model in zip(measure["marks"], lengths["models"], strict=True):
        mark["columns"] = [
            {"length": length, "count": count, "x": 100 * (length - 0.4) / top, "width": 80 / top}
            | {"y": 100 - 100 * count / most, "height": 100 * count / most}
            for length, count in model["counts"]
        ]
    return measure


def _measure(results: Mapping[str, Any], top: int, figures: Table, tests: Table) -> dict[str, Any]:
    """Marks are in percent of an axis from 0 to `top`."""
    marks = []
    for model in results["models"]:
        mark = {"model": model["model"], "mean": model["mean"]}
        if model["mean"] is not None:
            low, high = model["interval"] or [model["mean"]] * 2
            mark |= {"at": 100 * model["mean"] / top, "low": 100 * low / top, "high": 100 * high / top}
        marks.append(mark)
    leads = [
        (row["first"], row["second"]) if row["mean"] > 0 else (row["second"], row["first"])
        for row in results["comparisons"]
        if row["p_holm"] is not None and row["p_holm"] < SIGNIFICANT
    ]
    return {
        "key": figures.key,
        "title": figures.title,
        "ticks": [0, top // 2, top],
        "marks": marks,
        "leads": leads,
        "tested": any(row["p"] is not None for row in results["comparisons"]),
        "figures": _listing(figures),
        "tests": _listing(tests),
    }


def _stack(shares: Iterable[tuple[str, float]]) -> list[dict[str, Any]]:
    parts, start = [], 0.0
    for name, share in shares:
        parts.append({"name": name, "share": share, "x": 100 * start, "width": 100 * share})
        parts[-1]["middle"] = 100 * (start + share / 2)
        start += share
    return parts


def _listing(table: Table) -> dict[str, Any]:
    return {"table": table, "rows": [{"cells": table.cells(row), "reason": row.get("reason")} for row in table.rows]}
