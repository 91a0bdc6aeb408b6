"""The report's main tables for a terminal."""

import textwrap

from dialoguegraph.agreement.report import Report
from dialoguegraph.agreement.tables import Table, report_tables


def summarise(report: Report) -> str:
    overall, per_label, *_ = report_tables(report)
    verdict = f"On Landis and Koch's scale, agreement is {report['interpretation']}."
    if report["reason"]:
        verdict = f"Kappa is undefined. {report['reason']}"
    parts = [_align(overall), textwrap.fill(f"{verdict} Method: {report['method']}", 100)]
    return "\n\n".join([*parts, _align(per_label)] if per_label.rows else parts)


def _align(table: Table) -> str:
    lines = [table.headings, *(table.cells(row) for row in table.rows)]
    # A label is text from a file, and a terminal would obey its control characters.
    lines = [[name if name.isprintable() else repr(name), *figures] for name, *figures in lines]
    first, *others = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, rest, others)]).rstrip() for name, *rest in lines)
