import codecs
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser

from crowd.agreement.forms import QUESTIONS
from crowd.labelling.models import Question
from crowd.management.base import Command as BaseCommand
from crowd.management.base import Result
from crowd.projects.setup import find_project
from dialoguegraph.errors import Refused
from dialoguegraph.writing.whole import save_chunks

if TYPE_CHECKING:
    import pyarrow as pa


class Command(BaseCommand):
    help = "Report how far raters agree, in a project or in any table of labels."

    def add_arguments(self, parser: CommandParser) -> None:
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("slug", nargs="?", help="the project's short name")
        source.add_argument("--file", type=Path, metavar="LABELS", help="a table with the columns task, worker, label")
        parser.add_argument("--question", choices=list(QUESTIONS), default=Question.ACT.value, help="of a project")
        parser.add_argument("--language", default="en", help="of a file that is not in Unicode, such as ja or zh")
        parser.add_argument("--consensus", type=Path, metavar="OUT.csv", help="write one label for each item")
        parser.add_argument("--csv", type=Path, metavar="OUT.csv", help="write every figure as a table")
        parser.add_argument("--latex", type=Path, metavar="OUT.tex", help="write the report's tables for a paper")

    def needs_database(self, options: dict[str, Any]) -> bool:
        return options["file"] is None

    def run(self, file: Path | None, question: str, **options: Any) -> Result:
        from dialoguegraph.agreement.latex import to_latex
        from dialoguegraph.agreement.tables import long_form, report_tables
        from dialoguegraph.agreement.text import summarise

        paths = [path.resolve() for path in (file, options["consensus"], options["csv"], options["latex"]) if path]
        if len(set(paths)) < len(paths):
            raise Refused("One file is named twice, and would be overwritten. Give each a name of its own.")
        wants_tables, notice = options["csv"] or options["latex"], ""
        notes: tuple[str, ...] = ()
        if file:
            from dialoguegraph.agreement import consensus, measure
            from dialoguegraph.reading.labels import read_noted_labels

            rows = read_noted_labels(file, options["language"])
            labels, notes = rows.table, rows.notes
            report = measure(labels)
            tables = report_tables(report)
            agreed = consensus(labels) if options["consensus"] else None
        else:
            from crowd.agreement.consensus import consensus_table
            from crowd.agreement.reports import all_tables, measure_project

            project = find_project(options["slug"])
            report = measure_project(project, question)
            tables = all_tables(project, question, report) if wants_tables else []
            agreed = consensus_table(project, question) if options["consensus"] else None
            notice = "This sample project came with simulated labels.\n\n" if project.is_demo else ""

        if agreed is not None:
            _save_table(agreed, options["consensus"])
        if options["csv"]:
            _save_table(long_form(tables), options["csv"])
        if options["latex"]:
            save_chunks([to_latex(tables).encode()], options["latex"])
        return Result(report, notice + summarise(report), notes=notes)


def _save_table(table: "pa.Table", path: Path) -> None:
    """Excel needs a byte order mark only beyond ASCII, and a script would take it for part of the first heading."""
    from dialoguegraph.writing.tables import format_of, table_chunks

    content = b"".join(table_chunks(table, format_of(path) or "csv"))
    unmarked = content.removeprefix(codecs.BOM_UTF8)
    save_chunks([unmarked if unmarked.isascii() else content], path)
