"""Training and using the dialogue models. It reads snapshots, and needs no Django."""

from os import PathLike
from pathlib import Path
from typing import Any


def load_model(folder: str | PathLike[str], device: str = "auto") -> Any:
    """Load a saved model of any recipe, on a GPU when there is one."""
    # Importing torch takes seconds, which `--help` and a mistyped setting should not wait for.
    from training.saving import read_saved

    return read_saved(Path(folder), device)
