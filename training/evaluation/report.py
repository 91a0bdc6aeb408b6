"""The command `evaluate`: a comparison as text, JSON or LaTeX."""

import sys
import tempfile
import textwrap
from argparse import Namespace
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import orjson

import dialoguegraph
from dialoguegraph.agreement.latex import to_latex
from dialoguegraph.agreement.tables import Table, show
from dialoguegraph.agreement.text import align
from dialoguegraph.errors import Refused
from dialoguegraph.recipes import RECIPES, Settings
from training.engine.run import open_run
from training.evaluation.comparison import Comparison, enter
from training.terminal import plain

MOST = 10_000
MODEL = {"model": "Model"}
CLOSENESS = {"bleu_1": "BLEU-1", "bleu_2": "BLEU-2", "average": "Average", "extrema": "Extrema", "greedy": "Greedy"}
VARIETY = {"distinct_1": "Distinct-1", "distinct_2": "Distinct-2", "out_of_context": "OOC", "length": "Words"}
ENGAGEMENT = {"turns": "Turns", "with_switch": "With a switch", "with_question": "With a question"}
COUNTS = ("turns", "length")


class ScoreTable(Table):
    def cell(self, key: str, figure: Any) -> str:
        return show(figure, 2 if key in COUNTS else 4)


def print_evaluation(options: Namespace) -> None:
    if not (1 <= options.replies <= MOST and 1 <= options.dialogues <= MOST):
        raise Refused(f"--replies and --dialogues must be from 1 to {MOST:,}.")
    entrants = list(enter(dict(map(name_and_folder, options.models))))
    corpus = dialoguegraph.load(options.data, language=options.language)
    settings = Settings(width=64, precision="fp32")
    with (
        tempfile.TemporaryDirectory() as folder,
        redirect_stdout(sys.stderr),
        open_run(Path(folder), settings, {}) as run,
    ):
        report = Comparison(run, corpus, entrants, options.replies, options.dialogues).report()
    if options.json:
        print(orjson.dumps(report).decode())
    else:
        print(to_latex(tables_of(report)) if options.latex else as_text(report))


def name_and_folder(argument: str) -> tuple[str, Path]:
    name, _, folder = argument.partition("=")
    return (argument, Path(argument)) if Path(argument).exists() or not folder else (name, Path(folder))


def tables_of(report: dict[str, Any]) -> list[Table]:
    models = report["models"]
    human = {"model": "(true replies)", **dict.fromkeys(CLOSENESS), **report["human"]}
    per_act = [{"model": model["model"], **row} for model in models for row in model["per_act"]]
    trained = [
        {"model": model["model"], "metric": name, "value": model["metrics"].get(name)}
        for model in models
        for name in (*RECIPES[model["recipe"]].metrics, "act_match_unchecked")
        if model["metrics"].get(name) is not None
    ]
    words = (
        f"On {report['test_replies']:,} test replies of {report['snapshot']}, with words cut by "
        f"{report['segmenter']}. OOC is the share of words that the context lacks. "
        "Word vectors are learnt from the train split."
    )
    if others := report["trained_on_other_data"]:
        words += f" Trained on other data than this: {', '.join(others)}."
    play = (
        f"{report['played_dialogues']:,} dialogues, each ended at 20 turns or by a repeat, which is "
        f"{report['repetition_test']}."
    )
    if any(model[share] is None for model in models for share in ("with_switch", "with_question")):
        play += " The shares need acts for switches and questions."
    tables = [
        ScoreTable("replies", "Replies to test contexts", MODEL, CLOSENESS | VARIETY, [*models, human], words),
        ScoreTable("acts", "Replies under each act", MODEL | {"act": "Act"}, VARIETY, per_act),
        ScoreTable("play", "Bot-to-bot dialogues", MODEL, ENGAGEMENT, models, play),
        Table(
            "trained",
            "Measured after training, on each model's own data",
            MODEL | {"metric": "Metric"},
            {"value": "Value"},
            trained,
        ),
    ]
    return [table for table in tables if table.rows]


def as_text(report: dict[str, Any]) -> str:
    parts = [f"{table.title}\n{align(table)}\n{textwrap.fill(table.note, 100)}".strip() for table in tables_of(report)]
    for model in report["models"]:
        for turns in model["dialogues"]:
            lines = [f"{model['model']} talking to itself"]
            for number, turn in enumerate(turns):
                notes = "".join(f" [{note}]" for note in (turn["act"], turn["switched"] and "switched") if note)
                lines.append(plain(f"  {'AB'[number % 2]}: {turn['text']}{notes}"))
            parts.append("\n".join(lines))
    return "\n\n".join(parts)
