"""What all commands share: `--json`, and errors that name their cause without a traceback."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import orjson
from django.core.management.base import BaseCommand, CommandError, CommandParser

from crowd.accounts.admins import OWNER
from crowd.actions.log import Via, acting
from crowd.projects.setup import find_project
from dialoguegraph.errors import Refused


@dataclass
class Result:
    """What a command has to say: `data` with `--json`, otherwise `text`. A `failure` then makes it exit with 1."""

    data: Any = None
    text: str = ""
    failure: str = ""
    # For standard error, so that they are seen also when a program reads the output.
    notes: Sequence[str] = ()


class Command(BaseCommand):
    # The checks import every page, which would double the time of a quick command.
    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color")
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="print one JSON value and nothing else")
        # Django then passes an error on to `cli.main`. It would print it after the name of its class.
        parser.set_defaults(traceback=True)
        return parser

    def run(self, *args: Any, **options: Any) -> Result | None:
        raise NotImplementedError

    def resolve(self, options: dict[str, Any]) -> dict[str, Any]:
        """Turn the names among the options into the things they name."""
        return options

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            with acting(OWNER, Via.COMMAND):
                result = self.run(**self.resolve(options))
        except (Refused, OSError) as error:
            raise CommandError(error) from None
        if result is not None:
            self.present(result, as_json=options["json"])

    def present(self, result: Result, *, as_json: bool) -> None:
        if as_json:
            self.stdout.write(orjson.dumps(result.data, option=orjson.OPT_SERIALIZE_NUMPY).decode())
        elif result.text:
            self.stdout.write(result.text)
        self.stdout.flush()
        for note in result.notes:
            self.stderr.write(note, style_func=str)
        if result.failure:
            raise CommandError(result.failure)


class ProjectCommand(Command):
    """A command whose first argument is a project's slug. `run` gets the `project`."""

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        slug = CommandParser(add_help=False)
        slug.add_argument("slug", help="the project's short name")
        return super().create_parser(prog_name, subcommand, parents=[slug], **kwargs)

    def resolve(self, options: dict[str, Any]) -> dict[str, Any]:
        return {**options, "project": find_project(options["slug"])}
