"""Getting a transformer from a model hub or a folder, with no pickle and no remote code."""

from pathlib import Path
from typing import Any

import torch
import transformers

from dialoguegraph.errors import Refused
from dialoguegraph.recipes import Settings
from training.text.tokens import fetching

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def fetch_config(settings: Settings) -> Any:
    with fetching(settings.backbone):
        config = transformers.AutoConfig.from_pretrained(settings.backbone, trust_remote_code=False)
        config.num_hidden_layers = min(config.num_hidden_layers, settings.layers or config.num_hidden_layers)
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[: config.num_hidden_layers]
    return with_dropout(config, settings.dropout)


def fetch_weights(kind: Any, settings: Settings, config: Any) -> Any:
    with fetching(settings.backbone):
        transformer = kind.from_pretrained(
            settings.backbone, config=config, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
        )
    # The word table is most of a small model. A dialogue corpus teaches it little, and updating it is slow.
    transformer.get_input_embeddings().requires_grad_(False)
    return transformer


def require_room(settings: Settings, config: Any, positions: int) -> None:
    if positions > (room := getattr(config, "max_position_embeddings", positions)):
        raise Refused(f"{settings.backbone} reads {room} tokens at most, and needs {positions} here. Lower max_tokens.")


def rebuild(kind: Any, folder: Path) -> Any:
    """The transformer of a saved model, before its weights are loaded."""
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False, local_files_only=True)
    # A configuration can name an attention kernel to download, so its choice is dropped.
    return kind.from_config(config, trust_remote_code=False, attn_implementation=None, dtype=torch.float32)


def with_dropout(config: Any, rate: float) -> Any:
    for name, value in config.to_dict().items():
        if isinstance(value, float) and ("dropout" in name or name.endswith("pdrop")):
            setattr(config, name, float(rate))
    return config


def count_heads(width: int) -> int:
    return width // 64 if width % 64 == 0 else 1
