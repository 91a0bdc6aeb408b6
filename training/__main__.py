"""python -m training RECIPE --data SNAPSHOT --out FOLDER, or python -m training tag --model FOLDER …"""

import argparse
import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from dialoguegraph.recipes import PRESETS, RECIPES, append_event, parse_overrides, read_progress
from training.failures import FolderTaken, explain_failure


def parse_arguments(arguments: Sequence[str] | None) -> argparse.Namespace:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--data", type=Path, required=True, help="a snapshot's folder, or a file of dialogues")
    shared.add_argument("--out", type=Path, required=True, help="the run's folder; the same command resumes from it")
    shared.add_argument("--language", default="en", help="of a file of dialogues; a snapshot knows its own")
    shared.add_argument("--set", action="extend", nargs="+", default=[], metavar="KEY=VALUE", help="change a setting")
    parser = argparse.ArgumentParser(prog="python -m training", description="Train a model, or tag with one.")
    commands = parser.add_subparsers(dest="command", required=True)
    for recipe in RECIPES.values():
        command = commands.add_parser(recipe.name, parents=[shared], help=recipe.summary)
        command.add_argument("--preset", default="cpu", choices=PRESETS)
    command = commands.add_parser("tag", parents=[shared], help="Label every utterance with an act classifier.")
    command.add_argument("--model", type=Path, required=True, help="the model's folder")
    return parser.parse_args(arguments)


def report_failure(error: Exception, out: Path) -> None:
    known = explain_failure(error)
    message = known or f"Training met an unexpected error, and the log has the details: {error!r}"
    if not known:
        traceback.print_exception(error)
    print(message, file=sys.stderr)
    with suppress(OSError):  # The disk may be what failed.
        # When one of several processes fails, the others lose their connection to it, which must not hide the cause.
        is_echo = not known and "WORLD_SIZE" in os.environ and read_progress(out).error
        if not is_echo and not isinstance(error, FolderTaken):
            out.mkdir(parents=True, exist_ok=True)
            append_event(out, {"event": "failed", "message": message})


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse_arguments(arguments)
    try:
        overrides = parse_overrides(options.set)
        # Read when torch is imported. By default a thread spins for milliseconds while it waits for another, and on
        # a busy machine that burns the very time that the other one needs.
        os.environ.setdefault("GOMP_SPINCOUNT", "10000")
        from training import commands

        if options.command == "tag":
            commands.tag(options.model, options.data, options.out, overrides, options.language)
        else:
            commands.train(options.command, options.data, options.out, options.preset, overrides, options.language)
    except KeyboardInterrupt:
        print("Stopped. The same command resumes the run.", file=sys.stderr)
        return 130
    except Exception as error:
        report_failure(error, options.out)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
