"""A saved model's folder: its description, which can be read without torch, and the names of its files."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, get_origin

import orjson

from dialoguegraph.errors import Refused
from dialoguegraph.recipes.catalogue import find_recipe

FORMAT_VERSION = 1
MODEL_FOLDER = "model"
MODEL_FILE = "model.json"
WEIGHTS_FILE = "model.safetensors"
CARD_FILE = "README.md"
TAGS_FILE = "tags.parquet"
"""What `tag` leaves in its folder: the columns id, act and confidence, in the snapshot's order."""


@dataclass(frozen=True)
class SavedModel:
    """The content of model.json.

    `metrics` holds flat test figures, with a `reason` where some are null. `details` holds what pages draw:

    - acts: `confusion` (rows are people's acts and columns the model's, both in the order of `acts`) and `per_act`
      ([{act, precision, recall, f1, support}]).
    - topic: `curve` ([{threshold, precision, recall}] on the test split, for thresholds 0.00 to 1.00).
    - dagm: `control` ([{act, act_match, act_match_unchecked, commonest_reply, share_sl, share_rl}]).
    """

    recipe: str
    preset: str
    settings: dict[str, Any]
    language: str
    acts: list[str]
    snapshot: str
    metrics: dict[str, Any]
    details: dict[str, Any]
    format_version: int = FORMAT_VERSION


def write_model(folder: Path, model: SavedModel) -> None:
    (folder / MODEL_FILE).write_bytes(orjson.dumps(model, option=orjson.OPT_INDENT_2))


def read_model(folder: Path) -> SavedModel:
    """Read and check the description of a model, which may have been trained elsewhere."""
    for name in (MODEL_FILE, WEIGHTS_FILE):
        if not (folder / name).is_file():
            raise Refused(f"This is not a model's folder: it has no {name}.")
    try:
        content = orjson.loads((folder / MODEL_FILE).read_bytes())
    except orjson.JSONDecodeError as error:
        raise Refused(f"{MODEL_FILE} is not valid JSON: {error}.") from None
    if not isinstance(content, dict) or content.get("format_version") != FORMAT_VERSION:
        raise Refused(f"{MODEL_FILE} is not in format {FORMAT_VERSION}. A newer DialogueGraph may have written it.")
    for entry in fields(SavedModel):
        kind: Any = get_origin(entry.type) or entry.type
        if not isinstance(content.get(entry.name), kind):
            raise Refused(f"{MODEL_FILE} has no valid '{entry.name}'.")
    model = SavedModel(**{entry.name: content[entry.name] for entry in fields(SavedModel)})
    find_recipe(model.recipe).presets["tiny"].changed(model.settings)
    return model
