from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from crowd.hosting.caddy import Site
from crowd.hosting.home import Home
from crowd.hosting.systemd import secret_variables, unit
from crowd.management import base
from crowd.management.commands.serve import add_serving_options


class Command(base.Command):
    help = "Print a systemd unit that runs serve at every boot. It has this user, data folder and PUBLIC_URL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_serving_options(parser)

    def needs_database(self, options: dict[str, Any]) -> bool:
        return False

    def run(self, *, host: str, port: int, https: bool, **options: Any) -> base.Result:
        ports = [port, *(Site.at(settings.PUBLIC_URL).ports if https else [])]
        arguments = [f"--host={host}", f"--port={port}", *(["--https"] if https else [])]
        text = unit(arguments, low_ports=any(0 < number < 1024 for number in ports))
        notes = [
            f"{name} is secret, so it is not in the unit. Put the line {name}=… in {Home(settings.HOME).environment}, "
            "and chmod 600 that file."
            for name in secret_variables()
        ]
        return base.Result({"unit": text}, text, notes=notes)
