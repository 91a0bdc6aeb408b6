"""What the three import commands share."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from crowd.imports.kinds import import_file
from crowd.management.base import ProjectCommand, Result
from crowd.projects.models import Project


class ImportCommand(ProjectCommand):
    kind: str

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="CSV, TSV, XLSX, JSON Lines or Parquet, gzipped or not")
        parser.add_argument("--dry-run", action="store_true", help="check the file and report, but store nothing")

    def run(self, project: Project, file: Path, dry_run: bool, **options: Any) -> Result:
        report = import_file(project, self.kind, file, options.get("format"), store=not dry_run)
        return Result(asdict(report), str(report))
