import signal
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crowd.actions.log import Subject, record
from crowd.exports.emptiness import why_empty
from crowd.exports.exporting import stream_export, write_export
from crowd.exports.tuning import tune_process
from crowd.graph.text import count_of
from crowd.management.base import ProjectCommand, Result
from crowd.projects.models import Project
from dialoguegraph.errors import Refused
from dialoguegraph.progress import Tally
from dialoguegraph.splits import SPLITS
from dialoguegraph.writing.catalogue import KINDS, TABLE_FORMATS, Export, format_of


class Command(ProjectCommand):
    help = "Export a project's utterances, samples or labels, or its corpus in another tool's format."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kind", choices=KINDS, metavar="kind", help=", ".join(KINDS))
        parser.add_argument(
            "--out", required=True, metavar="PATH", help="a file, a new folder, or - for standard output"
        )
        parser.add_argument("--format", help=f"{', '.join(TABLE_FORMATS)} (default: as PATH ends, or else jsonl)")
        parser.add_argument("--split", choices=SPLITS, help="only this split")
        parser.add_argument("--topic", help="only this topic")
        parser.add_argument("--seed", type=int, default=0, help="for the false replies of topic-pairs (default: 0)")

    def run_from_argv(self, argv: list[str]) -> None:
        tune_process()
        super().run_from_argv(argv)

    def run(self, project: Project, kind: str, out: str, **options: Any) -> Result:
        format = options["format"] or format_of(Path(out), kind)
        export = Export(kind, format, options["split"], options["topic"], options["seed"])
        progress = sys.stderr.isatty()
        if out != "-":
            rows = write_export(project, export, Path(out), progress=progress)
            record(project, Subject.EXPORTS, f"Exported {export.filename(project.slug)}.")
            summary = {"kind": kind, "format": export.format, "out": out, "rows": rows}
            text = f"Exported {kind} to {out}: {amount(export, rows)}."
            return Result(summary, text, notes=[] if rows else [warning(project, export)])
        if options["json"]:
            raise Refused("With --out -, standard output holds the export, so it cannot also hold --json's summary.")
        record(project, Subject.EXPORTS, f"Exported {export.filename(project.slug)}.")
        tally = Tally()
        print_chunks(stream_export(project, export, progress=progress and not sys.stdout.isatty(), tally=tally))
        note = f"Exported {kind}: {amount(export, tally.rows)}." if tally.rows else warning(project, export)
        return Result(notes=[note])


def amount(export: Export, rows: int) -> str:
    return count_of(rows, KINDS[export.kind].unit)


def warning(project: Project, export: Export) -> str:
    return f"The export is empty. {why_empty(project, export)}"


def print_chunks(chunks: Iterator[bytes]) -> None:
    try:
        # A file of its own, so that nothing is left in sys.stdout for Python to complain about at exit.
        with open(sys.stdout.fileno(), "wb", closefd=False) as out:
            out.writelines(chunks)
    except BrokenPipeError:
        # The reader has had enough, as `head` does.
        sys.exit(128 + signal.SIGPIPE)
