"""Talking to a generator in a terminal, or through a pipe."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from unicodedata import normalize

import orjson

from dialoguegraph.chat import Prompt, Reply
from dialoguegraph.errors import Refused
from training.saving import read_generator

NEW = "/new"


def chat(options: Namespace) -> None:
    model, turns, replies = read_generator(options.model), list[str](), []
    usual = Prompt([""], options.act, options.policy, switch=not options.no_switch, seed=options.seed)
    model.check(usual)
    forcing = f" Begin a line with /ACT to force one of: {', '.join(model.acts)}." if model.acts else ""
    for line in read_lines(f"Type a line. {NEW} starts again, and Ctrl-D ends.{forcing}"):
        if fold(line) == NEW:
            turns = []
            continue
        act, text = split_act(line, model.acts)
        # An act alone asks for another answer to the last input.
        turns = [*turns, text] if text else turns[:-1]
        if not turns:
            continue
        (reply,) = model.answer([replace(usual, turns=turns, act=act or usual.act)])
        turns.append(reply.text)
        replies.append({"reply": reply.text} | {name: value for name, value in asdict(reply).items() if name != "text"})
        if not options.json:
            print(plain(reply.text), flush=True)
            if note := explain(reply):
                print(f"  ({plain(note)})", file=sys.stderr, flush=True)
    if options.json:
        print(orjson.dumps(replies).decode())


def fold(command: str) -> str:
    """A Japanese or Chinese input method types full-width letters and spaces."""
    return normalize("NFKC", command).casefold()


def split_act(line: str, acts: Sequence[str]) -> tuple[str | None, str]:
    """The act that a line forces, if any, and its text."""
    command, *rest = line.split(maxsplit=1)
    named = [act for act in acts if fold(command) == fold(f"/{act}")]
    return (command[1:] if command[1:] in named else named[0], "".join(rest)) if named else (None, line)


def read_lines(greeting: str) -> Iterator[str]:
    if sys.stdin.isatty():
        import readline  # noqa: F401 (gives `input` line editing and a history)

        print(greeting, file=sys.stderr)
    prompt = "> " if sys.stdin.isatty() and sys.stdout.isatty() else ""
    with suppress(EOFError):
        while True:
            try:
                line = input(prompt).encode().decode("utf-8-sig").strip()
            except UnicodeError:
                raise Refused("A line of the input is not UTF-8 text.") from None
            if line:
                yield line


def explain(reply: Reply) -> str:
    if reply.act is not None:
        ranked = sorted(reply.act_probabilities.items(), key=lambda item: -item[1])
        return f"{reply.act}; the policy gave " + ", ".join(f"{act} {share:.0%}" for act, share in ranked)
    if reply.switched:
        return f"new topic: {reply.topic_score:.3f} is below {reply.threshold:.3f}"
    return ""


def plain(text: str) -> str:
    """One line that cannot steer a terminal, whatever the model learnt from its writers."""
    return "".join(character if character.isprintable() else " " for character in text)
