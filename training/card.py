"""The README that travels with a model."""

from pathlib import Path
from typing import Any

import orjson

from dialoguegraph.chat import GENERATORS
from dialoguegraph.recipes import RECIPES, SavedModel

USAGE = {
    "acts": 'model.tag(["Shall we get lunch?", "Yes, I am starving."])  # an act for each utterance',
    "topic": 'model.switches(["Shall we get lunch?"], "My laptop will not start.")  # has the topic changed?',
    "plato": 'model.reply(["Shall we get lunch?"]).text  # .candidates and .switched say why',
    "dagm": 'model.reply(["Shall we get lunch?"]).text  # .act and .act_probabilities say why',
}


def write_card(path: Path, model: SavedModel) -> None:
    recipe = RECIPES[model.recipe]
    facts = {"snapshot": model.snapshot, "preset": model.preset, "device": model.details["device"]}
    if model.acts:
        facts["acts"] = ", ".join(model.acts)
    task = "text-generation" if model.recipe in GENERATORS else "text-classification"
    sections = [
        f"---\nlanguage: {orjson.dumps(model.language).decode()}\npipeline_tag: {task}\n---",
        f"# {recipe.title}",
        f"Trained with DialogueGraph. {model.details.get('caution', '')}".strip(),
        table(facts),
        "## Use",
        "It needs `dialoguegraph[train]`, and no database or network.",
        f'```python\nfrom training import load_model\n\nmodel = load_model("path/to/this/folder")\n'
        f"{USAGE[model.recipe]}\n```",
        "## Metrics on the test split",
        table(model.metrics),
        "## Settings",
        table(model.settings),
        "The licences of the backbone and of the training data may limit how this model can be used.",
    ]
    path.write_text("\n\n".join(sections) + "\n", encoding="utf-8")


def table(values: dict[str, Any]) -> str:
    rows = [f"| {name} | {cell(value)} |" for name, value in values.items()]
    return "\n".join(["| Name | Value |", "| --- | --- |", *rows])


def cell(value: Any) -> str:
    """A value as Markdown, in which names that users chose stay plain text."""
    if isinstance(value, float):
        return f"{value:.4g}"
    text = "undefined" if value is None else " ".join(str(value).split())
    return "".join(f"\\{character}" if character in "\\`*[]<>|" else character for character in text)
