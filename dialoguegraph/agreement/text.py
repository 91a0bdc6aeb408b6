"""The report's main tables for a terminal."""

import textwrap

from dialoguegraph.agreement.report import Report
from dialoguegraph.agreement.tables import Table, report_tables


def summarise(report: Report) -> str:
    overall, per_label, *_ = report_tables(report)
    verdict = f"On Landis and Koch's scale, agreement is {report['interpretation']}."
    if report["reason"]:
        verdict = f"Kappa is undefined. {report['reason']}"
    parts = [align(overall), textwrap.fill(f"{verdict} Method: {report['method']}", 100)]
    return "\n\n".join([*parts, align(per_label)] if per_label.rows else parts)


def align(table: Table) -> str:
    lines = [table.headings, *(table.cells(row) for row in table.rows)]
    # A label is text from a file, and a terminal would obey its control characters.
    lines = [[cell if cell.isprintable() else repr(cell) for cell in line] for line in lines]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    pads = [str.ljust] * len(table.names) + [str.rjust] * len(table.figures)
    return "\n".join(
        "  ".join(pad(cell, width) for pad, cell, width in zip(pads, line, widths, strict=True)).rstrip()
        for line in lines
    )
