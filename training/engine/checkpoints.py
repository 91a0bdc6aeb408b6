"""The whole state of a stage, in one safetensors file that is replaced atomically."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import orjson
import torch
from safetensors import safe_open
from safetensors.torch import save_file

Tensors = dict[str, torch.Tensor]


@dataclass
class Position:
    """How far a stage has come."""

    steps: int
    step: int = 0
    best_loss: float | None = None
    stale_validations: int = 0
    setbacks: int = 0


def save_tensors(path: Path, tensors: Mapping[str, torch.Tensor], notes: dict[str, str] | None = None) -> None:
    draft = path.with_suffix(".draft")
    try:
        # Copies, as safetensors refuses tensors that share memory.
        save_file(
            {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}, draft, notes
        )
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def save_checkpoint(path: Path, position: Position, groups: Mapping[str, Tensors]) -> None:
    tensors = {f"{group}/{name}": tensor for group, members in groups.items() for name, tensor in members.items()}
    save_tensors(path, tensors, {"position": orjson.dumps(position).decode()})


def load_checkpoint(path: Path) -> tuple[Position, dict[str, Tensors]]:
    groups: dict[str, Tensors] = {}
    with safe_open(path, "pt") as file:
        for key in file.keys():  # noqa: SIM118 (not a dict)
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = file.get_tensor(key)
        return Position(**orjson.loads(file.metadata()["position"])), groups
