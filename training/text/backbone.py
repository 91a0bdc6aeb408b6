"""A transformer that reads many short sequences at once."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import nn
from torch.nn import functional

from dialoguegraph.errors import Refused
from dialoguegraph.recipes import SCRATCH, Settings
from training.engine.batches import cut
from training.engine.hardware import attention_mask, fuses_attention
from training.text.packing import pack
from training.text.pretrained import count_heads, fetch_config, fetch_weights, rebuild, require_room, with_dropout

# Architectures known to honour position ids and a full attention mask. Any other gets a row for each sequence.
PACKABLE = ("bert", "distilbert", "electra", "roberta", "xlm-roberta")
NARROWEST_ROW = 64
# Outside training, a CPU is fastest while the activations stay in its cache.
PASS_TOKENS = {"cpu": 2048, "cuda": 32_768}


class Backbone(nn.Module):
    def __init__(self, transformer: Any) -> None:
        super().__init__()
        self.transformer, config = transformer, transformer.config
        self.width: int = config.hidden_size
        self.packs = config.model_type in PACKABLE
        self.first_position = config.pad_token_id + 1 if "roberta" in config.model_type else 0
        self.has_types = getattr(config, "type_vocab_size", 0) > 1

    def save_config(self, folder: Path) -> None:
        self.transformer.config.save_pretrained(folder)

    def forward(self, sequences: Sequence[Sequence[int]], seconds: Sequence[int] | None = None) -> torch.Tensor:
        """Mean token states, as (sequence, part, width). `seconds` says where each sequence's second part starts."""
        if not fuses_attention(self.transformer.device) and self.transformer.config._attn_implementation != "eager":
            self.transformer.set_attn_implementation("eager")
        lengths = np.array([len(sequence) for sequence in sequences])
        bounds = lengths if seconds is None else np.array(seconds)
        order = np.argsort(lengths, kind="stable")
        if not self.packs:
            passes = cut(order, lengths, PASS_TOKENS[self.transformer.device.type] // 8)
        elif self.training:
            passes = [order]
        else:  # Mixed lengths pack tighter than like ones.
            passes = cut(np.arange(len(lengths)), lengths, PASS_TOKENS[self.transformer.device.type])
        means = torch.cat([self.read([sequences[n] for n in part], lengths[part], bounds[part]) for part in passes])
        means = means[torch.from_numpy(np.argsort(np.concatenate(passes)))]
        return functional.layer_norm(means[:, : 1 if seconds is None else 2], (self.width,))

    def read(self, sequences: list[Sequence[int]], lengths: np.ndarray, bounds: np.ndarray) -> torch.Tensor:
        count, width = len(sequences), int(lengths.max())
        if self.packs:
            width = max(width, min(NARROWEST_ROW, int(lengths.sum())))
        starts = pack(lengths.tolist(), width) if self.packs else np.arange(count) * width
        owners = np.repeat(np.arange(count), lengths)
        positions = np.arange(len(owners)) - (np.cumsum(lengths) - lengths)[owners]
        grid = np.zeros((4, (starts.max() // width + 1) * width), np.int64)
        grid[0] = count  # Padding belongs to one more sequence, which is thrown away.
        tokens = np.fromiter(chain.from_iterable(sequences), np.int64)
        grid[:, starts[owners] + positions] = [owners, tokens, positions, positions >= bounds[owners]]
        owner, token, position, part = torch.from_numpy(grid).to(self.transformer.device).view(4, -1, width)

        inputs = {"input_ids": token, "attention_mask": (owner < count).long()}
        if self.packs:
            strangers = owner[:, None, :, None] != owner[:, None, None, :]
            inputs |= {"attention_mask": attention_mask(strangers), "position_ids": position + self.first_position}
        if self.has_types:
            inputs["token_type_ids"] = part
        states = self.transformer(**inputs).last_hidden_state.float().flatten(0, 1)
        groups = (2 * owner + part).flatten()
        sums = states.new_zeros(2 * count + 2, self.width).index_add(0, groups, states)
        sizes = torch.bincount(groups, minlength=len(sums)).clamp(min=1)
        return (sums / sizes[:, None]).view(-1, 2, self.width)[:count]


def new_backbone(settings: Settings, vocabulary: int, longest: int) -> Backbone:
    """The backbone that the settings name, for sequences of up to `longest` tokens."""
    if settings.backbone == SCRATCH:
        config = transformers.BertConfig(
            vocab_size=vocabulary,
            hidden_size=settings.width,
            num_hidden_layers=settings.layers or 4,
            num_attention_heads=count_heads(settings.width),
            intermediate_size=4 * settings.width,
            max_position_embeddings=longest,
        )
        return Backbone(transformers.AutoModel.from_config(with_dropout(config, settings.dropout)))
    config = fetch_config(settings)
    if config.is_encoder_decoder:
        raise Refused(f"{settings.backbone} is an encoder-decoder. Choose an encoder, such as a BERT, as backbone.")
    backbone = Backbone(fetch_weights(transformers.AutoModel, settings, config))
    require_room(settings, config, longest + backbone.first_position)
    return backbone


def saved_backbone(folder: Path) -> Backbone:
    """The backbone of a saved model, before its weights are loaded."""
    return Backbone(rebuild(transformers.AutoModel, folder))
