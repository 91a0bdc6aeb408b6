"""A model's folder: safetensors, JSON and a card. Nothing in it is ever run as code."""

import shutil
from pathlib import Path
from typing import Any

from safetensors.torch import load_file

from dialoguegraph.chat import require_generator
from dialoguegraph.errors import Refused
from dialoguegraph.recipes import CARD_FILE, RECIPES, WEIGHTS_FILE, SavedModel, read_model, write_model
from dialoguegraph.writing.whole import whole_folder
from training.card import write_card
from training.engine.checkpoints import save_tensors
from training.engine.hardware import choose_device
from training.failures import explain_failure
from training.generator import Generator
from training.model import Model
from training.registry import IMPLEMENTATIONS
from training.text.tokens import TOKENIZER_FILE, read_tokenizer


def write_saved(folder: Path, model: Model, description: SavedModel, needed: Path | None = None) -> None:
    """`needed` is the folder of the model that this one builds on. A copy goes inside, under its recipe's name."""
    with whole_folder(folder) as draft:
        save_tensors(draft / WEIGHTS_FILE, model.state_dict())
        model.save_parts(draft)
        if needed:
            shutil.copytree(needed, draft / RECIPES[description.recipe].needs)
        write_model(draft, description)
        write_card(draft / CARD_FILE, description)


def read_saved(folder: Path, device: str) -> Any:
    description = read_model(folder)
    settings = RECIPES[description.recipe].presets["tiny"].changed(description.settings)
    inner = RECIPES[description.recipe].needs
    needed = [read_saved(folder / inner, device) if (folder / inner).is_dir() else None] if inner else []
    try:
        tokenizer = read_tokenizer(folder / TOKENIZER_FILE)
        model = IMPLEMENTATIONS[description.recipe].rebuild(folder, description, settings, tokenizer, *needed)
        weights = load_file(folder / WEIGHTS_FILE)
        # The n-gram tables are as large as the training data made them.
        for name, buffer in model.named_buffers():
            if name in weights:
                buffer.resize_(weights[name].shape)
        model.load_state_dict(weights)
    except Exception as error:  # tokenizers raises nothing more specific.
        cause = explain_failure(error) or str(error).partition("\n")[0]
        raise Refused(
            f"The model in {folder} cannot be loaded. Its files may be damaged or mixed up. {cause}"
        ) from error
    return model.to(choose_device(device)).eval()


def read_generator(folder: Path, device: str = "auto") -> Generator:
    require_generator(read_model(folder).recipe)
    return read_saved(folder, device)
