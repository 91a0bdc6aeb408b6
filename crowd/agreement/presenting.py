"""Reports arranged for the pages."""

from collections.abc import Callable, Mapping
from typing import Any

from crowd.agreement.drawings import kappa_mark, matrix
from crowd.agreement.reports import act_statistics, current_report
from crowd.labelling.scheme import acts_of
from crowd.projects.models import Project
from dialoguegraph.agreement.act_statistics import CONTEXT_FIGURES
from dialoguegraph.agreement.bootstrap import RESAMPLES
from dialoguegraph.agreement.fleiss import BANDS
from dialoguegraph.agreement.tables import Table, report_tables, show

FIRST_ROWS, MAX_ROWS = 10, 300


def present_report(project: Project, question: str) -> dict[str, Any]:
    report = current_report(project, question)
    tables = {table.key: table for table in report_tables(report)}
    titles = {act.name: act.title for act in acts_of(project)}
    shown = ("fleiss_kappa", "fleiss_kappa_interval", "krippendorff_alpha", "krippendorff_alpha_interval")
    cells = ((cell["label"], cell["other"], cell["share"]) for cell in report["confusion"])
    return {
        "report": report,
        "shown": {key: show(value) for key, value in report.items() if key in shown},  # type: ignore[arg-type]
        "resamples": RESAMPLES,
        "mark": kappa_mark(report["fleiss_kappa"], report["fleiss_kappa_interval"]),
        "bands": [{"word": word, "end": round(100 * highest)} for highest, word in BANDS],
        "per_label": [
            {
                **row,
                "title": titles.get(row["label"]),
                "shown": {"kappa": show(row["kappa"]), "interval": show(row["interval"])},
                "mark": kappa_mark(row["kappa"], row["interval"]),
            }
            for row in sorted(report["per_label"], key=lambda row: -row["labels"])[:MAX_ROWS]
        ],
        "confusion": matrix(cells, {row["label"]: row["labels"] for row in report["per_label"]}, list(titles)),
        "per_topic": _listing(tables["per_topic"], _lowest("kappa")),
        "per_rater": _listing(tables["per_rater"], _lowest("agreement")),
        "pairs": _listing(tables["pairs"], lambda row: -row["items"]),
    }


def present_statistics(project: Project) -> dict[str, Any]:
    statistics = act_statistics(project)
    titles = {act.name: act.title for act in acts_of(project)}
    frequencies = sorted(statistics["frequencies"], key=lambda row: -row["utterances"])
    cells = ((cell["act"], cell["next"], cell["share"]) for cell in statistics["transitions"])
    return {
        "statistics": statistics,
        "frequencies": [{**row, "title": titles.get(row["act"])} for row in frequencies],
        "transitions": matrix(cells, {row["act"]: row["utterances"] for row in frequencies}, list(titles)),
        "context": [
            (CONTEXT_FIGURES[key], f"{value:.1%}" if key.startswith("share") else f"{value:.2f}")
            for key, value in statistics["context"].items()
            if value is not None
        ],
    }


def _listing(table: Table, order: Callable[[Mapping[str, Any]], Any]) -> dict[str, Any]:
    rows = [{"cells": table.cells(row), "reason": row["reason"]} for row in sorted(table.rows, key=order)[:MAX_ROWS]]
    return {"table": table, "first": rows[:FIRST_ROWS], "rest": rows[FIRST_ROWS:], "cut": len(table.rows) > MAX_ROWS}


def _lowest(key: str) -> Callable[[Mapping[str, Any]], Any]:
    return lambda row: (row[key] is None, row[key])
