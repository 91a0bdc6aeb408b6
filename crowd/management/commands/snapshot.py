import sys
from argparse import ArgumentParser
from typing import Any

from crowd.exports.models import Snapshot
from crowd.exports.snapshots import delete_snapshot, take_snapshot
from crowd.management.base import ProjectCommand, Result
from crowd.projects.models import Project
from crowd.storage.files import place_of
from dialoguegraph.errors import Refused


class Command(ProjectCommand):
    help = "Freeze a project's data as Parquet files that never change, and print their folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--name", default="", help="the new snapshot's name (default: the time)")
        action.add_argument("--list", action="store_true", help="list the snapshots instead")
        action.add_argument("--delete", metavar="NAME", help="delete a snapshot instead")

    def run(self, project: Project, name: str, delete: str | None, **options: Any) -> Result:
        if options["list"]:
            snapshots = project.snapshots.order_by("id")
            text = "\n".join(map(line, snapshots)) or "There are no snapshots yet."
            return Result([present(snapshot) for snapshot in snapshots], text)
        if delete is not None:
            doomed = project.snapshots.filter(name=delete).first()
            if doomed is None:
                raise Refused(f"The project has no snapshot called {delete!r}.")
            delete_snapshot(doomed)
            return Result({"deleted": delete}, f"Deleted {delete}.")
        snapshot = take_snapshot(project, name, progress=sys.stderr.isatty())
        return Result(present(snapshot), line(snapshot))


def present(snapshot: Snapshot) -> dict[str, Any]:
    folder = place_of(snapshot.folder)
    return {"name": snapshot.name, "folder": folder, "counts": snapshot.counts, "size": snapshot.size}


def line(snapshot: Snapshot) -> str:
    counts, folder = snapshot.counts, place_of(snapshot.folder)
    return f"{snapshot.name}: {counts['utterances']:,} utterances and {counts['labels']:,} labels in {folder}"
