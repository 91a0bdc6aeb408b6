"""Writing all candidates together. In the tree layout, those of one context share its keys and values."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch

from training.generator import sample
from training.plato.layouts import POSITION, TOKEN, Layout, Strip
from training.plato.speaker import Speaker


def write_candidates(
    speaker: Speaker,
    layout: Layout,
    draws: np.ndarray,
    limits: np.ndarray,
    top_k: int,
    silence: Callable[[torch.Tensor, bool], torch.Tensor],
) -> list[list[int]]:
    """Continue the layout's empty replies, which take the latents in turn. One that ends has the end token last.

    `draws` holds a random number for each candidate and step, and `limits` the most tokens of each.
    """
    network, strip, block = speaker.network, layout.generation(), len(speaker.latents)
    read = partial(network.forward, layers=network.decoding_layers())
    memory = read(layout.recognition())[1] if strip.remembers else ()
    states, memory = read(strip, speaker.latents.repeat(len(limits) // block, 1), memory)
    states, inputs = network.pick(states, strip.starts), strip.inputs[:, strip.starts]
    # From here on, the stretch that sees a key is counted in candidates.
    first, last = np.searchsorted(strip.starts, [strip.first, strip.last])
    writing, written = np.arange(len(limits)), list[list[int]]([] for _ in limits)
    for step in range(limits.max() + 1):
        logits = silence(network.logits(states[: len(writing)]), step == 0)
        tokens = draw_tokens(logits, draws[writing, step], top_k)
        going = (tokens != network.end) & (step < limits[writing])
        for candidate, token, goes in zip(writing.tolist(), tokens.tolist(), going.tolist(), strict=True):
            if goes or token == network.end:
                written[candidate].append(token)
        writing, inputs = writing[going], inputs[:, going]
        if not len(writing):
            break
        inputs[TOKEN] = tokens[going]
        inputs[POSITION] += 1
        first, last = np.append(first, writing), np.append(last, writing + 1)
        places = np.arange(len(writing))
        step_strip = Strip(inputs, writing.searchsorted(first), writing.searchsorted(last), places, places, places + 1)
        states, memory = read(step_strip, memory=memory, block=block)
    return written


def draw_tokens(logits: torch.Tensor, draws: np.ndarray, top_k: int) -> np.ndarray:
    scores, tokens = (part.cpu().numpy() for part in logits.topk(min(top_k, logits.shape[1]), dim=1))
    return tokens[np.arange(len(tokens)), sample(np.exp(scores - scores[:, :1]), draws)]
