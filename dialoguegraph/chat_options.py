"""The options of `chat` and `evaluate`, which the product's commands hand on to `python -m training`."""

from argparse import ArgumentParser


def add_chat_options(parser: ArgumentParser) -> None:
    parser.add_argument("--act", metavar="NAME", help="DAGM: use this act in every reply; '/NAME text' does it for one")
    parser.add_argument("--policy", choices=["rl", "sl"], default="rl", help="DAGM: after self-play, or before")
    parser.add_argument("--no-switch", action="store_true", help="PLATO-JDS: keep the context when the topic changes")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other replies")


def add_evaluation_options(parser: ArgumentParser) -> None:
    parser.add_argument("--latex", action="store_true", help="print the tables as LaTeX")
    parser.add_argument("--replies", type=int, default=1000, metavar="N", help="test contexts to answer")
    parser.add_argument("--dialogues", type=int, default=100, metavar="N", help="bot-to-bot dialogues to play")
