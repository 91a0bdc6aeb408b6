from typing import Any

from django.core.management.base import CommandParser

from crowd.chat.bots import bots_from
from crowd.jobs.catalogue import find_model
from crowd.jobs.process import run_in_front
from crowd.management import base
from crowd.storage.files import fetch_files
from dialoguegraph.chat import VARIANTS, require_generator
from dialoguegraph.chat_options import add_chat_options
from dialoguegraph.errors import Refused


class Command(base.Command):
    help = "Talk to a generator. It answers each line of standard input."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("model", help="as `train` or `evaluate` printed it")
        add_chat_options(parser)

    def run(self, model: str, act: str | None, policy: str, seed: int, no_switch: bool, **options: Any) -> None:
        name, _, variant = model.partition(":")
        found = find_model(name)
        require_generator(found.recipe)
        if model not in (known := [bot.name for bot in bots_from(found)]):
            raise Refused(f"{name} has no variant '{variant}'. Chat with {' or '.join(known)}.", field="model")
        asked = {"policy": policy, "switch": not no_switch} | VARIANTS[found.recipe].get(variant, {})
        arguments = ["chat", str(fetch_files(found)), f"--policy={asked['policy']}", f"--seed={seed}"]
        arguments += [f"--act={act}"] if act is not None else []
        arguments += [] if asked["switch"] else ["--no-switch"]
        run_in_front([*arguments, "--json"] if options["json"] else arguments)
