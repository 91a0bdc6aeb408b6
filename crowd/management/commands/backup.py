import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.template.defaultfilters import filesizeformat

from crowd.backups.history import Backup, known_backups
from crowd.backups.tables import project_slugs
from crowd.management import base
from dialoguegraph.errors import Refused


class Command(base.Command):
    help = "Save every project, snapshot and model, and the secret key, while people go on working."

    def add_arguments(self, parser: ArgumentParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("file", nargs="?", type=Path, metavar="FILE", help="the ZIP file to write")
        what.add_argument("--daily", action="store_true", help="add to the history of backups, as serve does")
        what.add_argument("--list", action="store_true", help="list the backups instead")
        parser.add_argument("--if-due", action="store_true", help="with --daily, do nothing if today's is made")

    def needs_database(self, options: dict[str, Any]) -> bool:
        return not options["list"]

    def run(self, file: Path | None, daily: bool, **options: Any) -> base.Result:
        if options["list"]:
            backups = [backup for backup in known_backups() if backup.exists()]
            return base.Result(
                list(map(present, backups)), "\n".join(map(line, backups)) or "There are no backups yet."
            )

        from crowd.backups.taking import keep_daily_backup, save_backup

        backup: Backup | None
        if file:
            backup = save_backup(file)
        elif not project_slugs():
            return base.Result(None, "There is no project to back up yet.")
        else:
            os.nice(10)
            try:
                backup = keep_daily_backup(if_due=options["if_due"])
            except (Refused, OSError) as error:
                raise Refused(f"The daily backup failed. {error}") from error
        if backup is None:
            return base.Result(None, "Today's backup has been made.")
        return base.Result(present(backup), line(backup), notes=backup.manifest.warnings)


def present(backup: Backup) -> dict[str, Any]:
    manifest = backup.manifest
    return {"path": str(backup.path), "created_at": manifest.time, "size": manifest.size, "projects": manifest.projects}


def line(backup: Backup) -> str:
    manifest = backup.manifest
    projects = ", ".join(manifest.projects) or "no projects"
    return f"{backup.path} holds {projects} as of {manifest.time:%Y-%m-%d %H:%M} UTC ({filesizeformat(manifest.size)})."
