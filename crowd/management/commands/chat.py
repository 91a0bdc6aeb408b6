from typing import Any

from django.core.management.base import CommandParser

from crowd.jobs.catalogue import find_model
from crowd.jobs.process import run_in_front
from crowd.management import base
from crowd.storage.files import fetch_files
from dialoguegraph.chat_options import add_chat_options


class Command(base.Command):
    help = "Talk to a generator. It answers each line of standard input."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("model", help="as `train` printed it")
        add_chat_options(parser)

    def run(self, model: str, act: str | None, policy: str, seed: int, **options: Any) -> None:
        arguments = ["chat", str(fetch_files(find_model(model))), f"--policy={policy}", f"--seed={seed}"]
        arguments += [f"--act={act}"] if act is not None else []
        run_in_front(arguments + [f"--{flag.replace('_', '-')}" for flag in ("no_switch", "json") if options[flag]])
