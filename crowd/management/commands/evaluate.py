from typing import Any

from django.core.management.base import CommandParser

from crowd.exports.snapshots import take_snapshot
from crowd.jobs.catalogue import find_model
from crowd.jobs.process import run_in_front
from crowd.management import base
from crowd.storage.files import fetch_files
from dialoguegraph.chat import require_generator
from dialoguegraph.chat_options import add_evaluation_options


class Command(base.Command):
    help = "Compare generators on the test split of the first one's snapshot, and show them talking to themselves."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("names", nargs="+", metavar="MODEL", help="as `train` printed them")
        add_evaluation_options(parser)

    def run(self, names: list[str], replies: int, dialogues: int, **options: Any) -> None:
        models = [find_model(name) for name in dict.fromkeys(names)]
        for model in models:
            require_generator(model.recipe)
        project = models[0].project
        # An utterance keeps its split, so a later snapshot is as fair as one that has been deleted.
        snapshot = project.snapshots.filter(name=models[0].info["snapshot"]).first() or take_snapshot(project)
        arguments = ["evaluate", f"--data={fetch_files(snapshot)}", f"--replies={replies}", f"--dialogues={dialogues}"]
        arguments += [f"--{flag}" for flag in ("latex", "json") if options[flag]]
        run_in_front([*arguments, "--", *(f"{model.name}={fetch_files(model)}" for model in models)])
