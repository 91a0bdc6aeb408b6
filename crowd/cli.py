"""The entry point of `dialoguegraph`, `manage.py` and `./run`: runs one command with the servers that it needs."""

import gc
import logging
import os
import signal
import sys
from contextlib import ExitStack
from typing import NoReturn

import django
from django.core.management import CommandError, ManagementUtility, get_commands, load_command_class
from django.db import OperationalError

from crowd.hosting.children import MARK
from dialoguegraph.errors import Refused
from dialoguegraph.logs import log_crashes

WITHOUT_DATABASE = {"check", "compilemessages", "diffsettings", "findstatic", "makemessages", "spectacular"}
WITH_BROKER = {"worker"}
LASTING = {"demo", "serve", "worker"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "crowd.settings"
    # Both signals unwind the stack, so that whatever was started is stopped.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        _set_up_django()
        run_command(sys.argv[1:])
    except (Refused, CommandError, OSError) as error:
        fail(str(error))
    except OperationalError as error:
        fail(f"The database failed: {str(error).strip()}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def fail(message: str) -> NoReturn:
    """Whoever typed a command gets a sentence. A process that `serve` started writes to its log."""
    if MARK not in os.environ:
        sys.exit(message)
    logging.getLogger(__name__).error("%s", message)
    sys.exit(1)


def _set_up_django() -> None:
    """What is loaded here lasts as long as the process, so the collector need not search it, then or at the exit."""
    gc.disable()
    django.setup()
    gc.freeze()
    gc.enable()


def run_command(arguments: list[str]) -> None:
    from crowd.hosting.services import using_broker, using_database

    argv = ["dialoguegraph", *arguments]
    name = arguments[0] if arguments else "help"
    if name in ("help", "--help", "-h") and not arguments[1:]:
        print(list_commands())
        return
    if name not in get_commands():
        ManagementUtility(argv).execute()
        return
    command = load_command_class(get_commands()[name], name)
    # Help and usage errors end here, before any server starts.
    parser = command.create_parser(argv[0], name)
    parser.called_from_command_line = True
    options = vars(parser.parse_args(arguments[1:]))
    if name in LASTING or MARK in os.environ:
        log_crashes()
    with ExitStack() as servers:
        # A command can say that it works on files alone.
        if command.needs_database(options) if hasattr(command, "needs_database") else name not in WITHOUT_DATABASE:
            servers.enter_context(using_database())
        if name in WITH_BROKER:
            servers.enter_context(using_broker())
        command.run_from_argv(argv)


def list_commands() -> str:
    """The product's commands, each with its first sentence. Django's own list mixes in some that erase the data."""
    names = sorted(name for name, app in get_commands().items() if app == "crowd")
    width = max(map(len, names))
    lines = [
        f"  {name:<{width}}  {load_command_class('crowd', name).help.split('. ')[0].rstrip('.')}" for name in names
    ]
    return "\n".join(["Commands:", *lines, "", "Start with demo or serve. COMMAND --help lists a command's options."])
