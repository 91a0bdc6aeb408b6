"""A report as a list of tables, which pages, the terminal, CSV and LaTeX all show."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from dialoguegraph.agreement.act_statistics import CONTEXT_FIGURES, ActStatistics
from dialoguegraph.agreement.cohen import MAX_RATERS
from dialoguegraph.agreement.report import Report

UNDEFINED = "n/a"
LONG_FORM = pa.schema(
    [(name, pa.string()) for name in ("table", "name", "other", "figure")]
    + [("value", pa.float64()), ("reason", pa.string())]
)


@dataclass(frozen=True)
class Table:
    """`names` and `figures` give the heading for each key of a row: first what it is about, then its numbers."""

    key: str
    title: str
    names: dict[str, str]
    figures: dict[str, str]
    rows: Sequence[Mapping[str, Any]] = field(repr=False)
    note: str = ""

    @property
    def headings(self) -> list[str]:
        return [*self.names.values(), *self.figures.values()]

    def cells(self, row: Mapping[str, Any]) -> list[str]:
        return [*(row[key] for key in self.names), *(self.cell(key, row[key]) for key in self.figures)]

    def cell(self, key: str, figure: Any) -> str:
        return show(figure)


def show(figure: float | list[float] | None, decimals: int = 4) -> str:
    if figure is None:
        return UNDEFINED
    if isinstance(figure, list):
        return " to ".join(show(end, decimals) for end in figure)
    # Adding zero turns -0.0 into 0.0.
    return f"{figure:,}" if isinstance(figure, int) else f"{round(figure, decimals) + 0:.{decimals}f}"


def report_tables(report: Report, noun: str = "Label") -> list[Table]:
    """`noun` is what one class is called, such as Act."""
    kappa = {"items": "Items", "agreement": "Agreement", "kappa": "Kappa"}
    paired = f"Only the {MAX_RATERS} busiest raters are paired." if report["raters"] > MAX_RATERS else ""
    return [
        _overall(report),
        Table(
            "per_label",
            f"Fleiss' kappa per {noun.lower()}",
            {"label": noun},
            {"labels": "Labels", "share": "Share", "kappa": "Kappa", "interval": "95% interval"},
            report["per_label"],
        ),
        Table("per_topic", "Fleiss' kappa per topic", {"topic": "Topic"}, kappa, report["per_topic"]),
        Table(
            "per_rater",
            "Fleiss' kappa with each rater left out",
            {"worker": "Rater"},
            {"labels": "Labels", "agreement": "Agreement", "kappa_without": "Kappa without"},
            report["per_rater"],
        ),
        Table("pairs", "Cohen's kappa per pair", {"first": "Rater", "second": "With"}, kappa, report["pairs"], paired),
        Table(
            "confusion",
            "Confusion between raters",
            {"label": "One rater chose", "other": "Another chose"},
            {"share": "Share"},
            report["confusion"],
        ),
    ]


def _overall(report: Report) -> Table:
    figures = [
        ("Fleiss' kappa", report["fleiss_kappa"], report["fleiss_kappa_interval"]),
        ("Krippendorff's alpha", report["krippendorff_alpha"], report["krippendorff_alpha_interval"]),
        ("Observed agreement", report["observed_agreement"], None),
        ("Agreement by chance", report["chance_agreement"], None),
        ("Items", report["items"], None),
        ("Items left out", report["items_left_out"], None),
        ("Raters", report["raters"], None),
        ("Labels", report["labels"], None),
    ]
    rows = [
        {"name": name, "value": value, "interval": interval or [], "reason": report["reason"]}
        for name, value, interval in figures
    ]
    headings = {"value": "Value", "interval": "95% interval"}
    return Table("overall", "Agreement", {"name": "Figure"}, headings, rows, report["method"])


def statistics_tables(statistics: ActStatistics) -> list[Table]:
    context = [{"name": "Fully labelled dialogues", "value": statistics["dialogues"]}] + [
        {"name": CONTEXT_FIGURES[key], "value": value, "reason": statistics["reason"]}
        for key, value in statistics["context"].items()
    ]
    return [
        Table(
            "frequencies",
            "Frequency of acts",
            {"act": "Act"},
            {"utterances": "Utterances", "share": "Share"},
            statistics["frequencies"],
        ),
        Table("context", "Context and questions", {"name": "Figure"}, {"value": "Value"}, context),
        Table(
            "transitions",
            "Transitions between acts",
            {"act": "Act", "next": "Reply's act"},
            {"count": "Replies", "share": "Share"},
            statistics["transitions"],
        ),
    ]


def long_form(tables: Iterable[Table]) -> pa.Table:
    """One row per figure, at full precision, so that one CSV file holds all the tables."""
    rows = (dict(zip(LONG_FORM.names, row, strict=True)) for table in tables for row in _figures(table))
    return pa.Table.from_pylist(list(rows), LONG_FORM)


def _figures(table: Table) -> Iterator[tuple]:
    for row in table.rows:
        name, other, *_ = [*(row[key] for key in table.names), None]
        for key in table.figures:
            value = row[key]
            parts = zip(("low", "high"), value, strict=False) if isinstance(value, list) else [(key, value)]
            for figure, part in parts:
                yield table.key, name, other, figure, part, row.get("reason") if part is None else None
