"""python -m training RECIPE --data SNAPSHOT --out FOLDER, and the commands that use a model: tag, chat, evaluate."""

import argparse
import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from dialoguegraph.chat_options import add_chat_options, add_evaluation_options
from dialoguegraph.recipes import PRESETS, RECIPES, append_event, parse_overrides, read_progress
from training.failures import FolderTaken, explain_failure


def parse_arguments(arguments: Sequence[str] | None) -> argparse.Namespace:
    data = argparse.ArgumentParser(add_help=False)
    data.add_argument("--data", type=Path, required=True, help="a snapshot's folder, or a file of dialogues")
    data.add_argument("--language", default="en", help="of a file of dialogues; a snapshot knows its own")
    shared = argparse.ArgumentParser(add_help=False, parents=[data])
    shared.add_argument("--out", type=Path, required=True, help="the run's folder; the same command resumes from it")
    shared.add_argument("--set", action="extend", nargs="+", default=[], metavar="KEY=VALUE", help="change a setting")
    parser = argparse.ArgumentParser(prog="python -m training", description="Train a model, or use one.")
    commands = parser.add_subparsers(dest="command", required=True)
    for recipe in RECIPES.values():
        command = commands.add_parser(recipe.name, parents=[shared], help=recipe.summary)
        command.add_argument("--preset", default="cpu", choices=PRESETS)
        command.set_defaults(needed=None)
        if recipe.needs:
            meaning = f"a trained {recipe.needs} model to build on; without it, one is trained first"
            command.add_argument("--with", type=Path, dest="needed", metavar="FOLDER", help=meaning)
    command = commands.add_parser("tag", parents=[shared], help="Label every utterance with an act classifier.")
    command.add_argument("--model", type=Path, required=True, help="the model's folder")
    command = commands.add_parser("chat", help="Answer each line of standard input.")
    command.add_argument("model", type=Path, help="a generator's folder")
    command.add_argument("--json", action="store_true", help="print one JSON value and nothing else")
    add_chat_options(command)
    command = commands.add_parser("evaluate", parents=[data], help="Compare generators on the test split.")
    command.add_argument("models", nargs="+", metavar="[NAME=]FOLDER")
    command.add_argument("--json", action="store_true", help="print one JSON value and nothing else")
    add_evaluation_options(command)
    return parser.parse_args(arguments)


def report_failure(error: Exception, out: Path | None) -> None:
    known = explain_failure(error)
    message = known or f"An unexpected error occurred, and the log has the details: {error!r}"
    if not known:
        traceback.print_exception(error)
    print(message, file=sys.stderr)
    if out is None:
        return
    with suppress(OSError):  # The disk may be what failed.
        # When one of several processes fails, the others lose their connection to it, which must not hide the cause.
        is_echo = not known and "WORLD_SIZE" in os.environ and read_progress(out).error
        if not is_echo and not isinstance(error, FolderTaken):
            out.mkdir(parents=True, exist_ok=True)
            append_event(out, {"event": "failed", "message": message})


def run_command(options: argparse.Namespace) -> None:
    overrides = parse_overrides(getattr(options, "set", []))
    # Read when torch is imported. By default a thread spins for milliseconds while it waits for another, and on
    # a busy machine that burns the very time that the other one needs.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    from training import commands, terminal
    from training.evaluation.report import print_evaluation

    if options.command == "chat":
        terminal.chat(options)
    elif options.command == "evaluate":
        print_evaluation(options)
    elif options.command == "tag":
        commands.tag(options.model, options.data, options.out, overrides, options.language)
    else:
        recipe, preset = options.command, options.preset
        commands.train(recipe, options.data, options.out, preset, overrides, options.language, options.needed)


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse_arguments(arguments)
    out = getattr(options, "out", None)
    try:
        run_command(options)
    except KeyboardInterrupt:
        print("Stopped. The same command resumes the run." if out else "", file=sys.stderr)
        return 130
    except Exception as error:
        report_failure(error, out)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
