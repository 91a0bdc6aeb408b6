"""Attention over a tree, at a cost that grows with the length of its paths and not with its size.

Tokens lie in one row, in preorder, with no padding. The tokens that may see a given token are then one stretch of that
row: the rest of its utterance and its whole subtree. Queries are cut into blocks, and each block gathers only the keys
that some query in it may see. A mask over the whole row would cost the square of its length.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from transformers import AttentionInterface

from training.engine.hardware import attention_mask, fuses_attention

IMPLEMENTATION = "dialogue_tree"
# Rounding the sizes lets kernels that are compiled for a shape be used again.
KEY_STEP = 32
Memory = Sequence[torch.Tensor]
"""For each layer, the keys and values of earlier tokens as (token, 2 × head, width)."""


class Bundle(NamedTuple):
    """Blocks that gather the same number of keys, and so attend in one call."""

    blocks: np.ndarray
    keys: torch.Tensor
    mask: torch.Tensor


class Sight:
    """Who sees whom in one pass. Key k is seen by the queries from `first[k]` up to, but not including, `last[k]`.

    The keys are those in `memory`, followed by one for each query. The pass leaves them all in `kept`.
    """

    def __init__(self, first: np.ndarray, last: np.ndarray, memory: Memory, block: int, device: torch.device) -> None:
        self.memory, self.kept = memory, list[torch.Tensor]()
        self.queries = len(first) - (len(memory[0]) if memory else 0)
        self.block = min(block, self.queries)
        starts = np.arange(0, self.queries, self.block)[:, None]
        self.padding = len(starts) * self.block - self.queries

        seen = (first < last) & (first < starts + self.block) & (last > starts)
        sizes = -(-seen.sum(axis=1) // KEY_STEP) * KEY_STEP
        # A CPU gains from less padding, and a GPU from fewer calls.
        sizes = sizes if device.type == "cpu" else np.full_like(sizes, sizes.max())
        # The keys that a block sees come first, and the mask hides those that fill it up.
        ranked = (~seen).argsort(axis=1, kind="stable")[:, None, None]
        # Padding sees what the last query sees. A row that sees nothing can give NaN in a fused kernel's gradient.
        places = np.minimum(starts + np.arange(self.block), self.queries - 1)[:, None, :, None]
        self.bundles, self.fused = list[Bundle](), fuses_attention(device)
        for size in sorted(set(sizes.tolist())):
            (blocks,) = (sizes == size).nonzero()
            keys, queries = ranked[blocks, ..., :size], places[blocks]
            hidden = torch.from_numpy((queries < first[keys]) | (queries >= last[keys])).to(device)
            self.bundles.append(Bundle(blocks, torch.from_numpy(keys.ravel()).to(device), attention_mask(hidden)))


def mix(queries: torch.Tensor, pairs: torch.Tensor, sight: Sight, scaling: float, dropout: float = 0) -> torch.Tensor:
    """One layer's attention, on tensors of (token, head, width). `pairs` has the keys' heads, then the values'."""
    pairs = (
        torch.cat([sight.memory[len(sight.kept)], pairs[: sight.queries]]) if sight.memory else pairs[: sight.queries]
    )
    sight.kept.append(pairs)
    _, heads, width = queries.shape
    queries = queries.view(-1, sight.block, heads, width)

    def within(bundle: Bundle, queries: torch.Tensor) -> torch.Tensor:
        gathered = pairs.flatten(1).index_select(0, bundle.keys).view(len(bundle.blocks), -1, pairs.shape[1], width)
        queries, (keys, values) = queries.transpose(1, 2), gathered.transpose(1, 2).chunk(2, dim=1)
        if (sharing := heads // keys.shape[1]) > 1:
            keys, values = keys.repeat_interleave(sharing, dim=1), values.repeat_interleave(sharing, dim=1)
        if sight.fused:
            mixed = functional.scaled_dot_product_attention(queries, keys, values, bundle.mask, dropout, scale=scaling)
        else:
            shares = ((queries * scaling) @ keys.transpose(2, 3)).add_(bundle.mask).softmax(dim=3)
            mixed = functional.dropout(shares, dropout, training=dropout > 0) @ values
        return mixed.transpose(1, 2)

    if len(sight.bundles) == 1:
        return within(sight.bundles[0], queries).flatten(0, 1)
    order = torch.from_numpy(np.concatenate([bundle.blocks for bundle in sight.bundles]))
    parts = queries.index_select(0, order).split([len(bundle.blocks) for bundle in sight.bundles])
    return torch.cat(list(map(within, sight.bundles, parts))).index_select(0, order.argsort()).flatten(0, 1)


def attend(
    module: nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    no_mask: None,
    *,
    sight: Sight,
    scaling: float,
    dropout: float = 0.0,
    **unused: Any,
) -> tuple[torch.Tensor, None]:
    """`mix` as transformers calls it, on tensors of (1, head, token, width)."""
    queries, keys, values = (part[0].to(value.dtype).transpose(0, 1) for part in (query, key, value))
    return mix(queries, torch.cat([keys, values], dim=1), sight, scaling, dropout)[None], None


AttentionInterface.register(IMPLEMENTATION, attend)
