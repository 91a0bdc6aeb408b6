"""The generator trained and decoded the usual way: one padded sample for each reply, on transformers' own attention.

The benchmarks time against it, and the tests check the tree layout against it.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from training.engine.hardware import fuses_attention
from training.plato.attention import IMPLEMENTATION
from training.plato.layouts import BLANK, Layout
from training.plato.network import Network
from training.plato.speaker import TEMPERATURE, Speaker

Sample = list[tuple[int, int, int, int]]


def samples_of(layout: Layout) -> list[tuple[Sample, Sample]]:
    """Each reply's context and the reply itself, as (token, role, turn, position)."""
    found = []
    for reply in layout.pack.replies:
        path = [reply]
        while layout.pack.parents[path[0]] >= 0:
            path.insert(0, layout.pack.parents[path[0]])
        sample: Sample = []
        for turn, node in enumerate(path):
            role = int(layout.speakers[node] != layout.speakers[path[0]])
            for token in layout.tokens[layout.bounds[node] : layout.bounds[node + 1]].tolist():
                sample.append((token, role, turn, len(sample)))
        found.append((sample[: -layout.sizes[reply]], sample[-layout.sizes[reply] :]))
    return found


@contextmanager
def own_attention(network: Network) -> Iterator[None]:
    config = network.language_model.config
    config._attn_implementation = "sdpa" if fuses_attention(network.blank.device) else "eager"
    try:
        yield
    finally:
        config._attn_implementation = IMPLEMENTATION


def with_slot(context: Sample, reply: Sample) -> Sample:
    return [*context, (BLANK, *reply[0][1:]), *reply]


def embed(network: Network, samples: list[Sample], latents: torch.Tensor | None) -> tuple[torch.Tensor, torch.Tensor]:
    inputs = pad_sequence([network.tensor(np.array(sample)) for sample in samples], batch_first=True).permute(2, 0, 1)
    vectors = network.embed(inputs)
    return vectors if latents is None else vectors + (inputs[0] == BLANK)[..., None] * latents[:, None], inputs[3]


def read(network: Network, samples: list[Sample], latents: torch.Tensor | None = None) -> torch.Tensor:
    vectors, positions = embed(network, samples, latents)
    # Padding comes last, where causal attention hides it.
    arguments = {"position_ids": positions, "attention_mask": torch.ones_like(positions), "use_cache": False}
    with own_attention(network):
        return network.language_model.base_model(inputs_embeds=vectors, **arguments).last_hidden_state


def likelihood_loss(network: Network, states: torch.Tensor, pairs: list, gap: int) -> tuple[torch.Tensor, ...]:
    owners = [number for number, (_, reply) in enumerate(pairs) for _ in reply]
    places = [len(context) + gap + place for context, reply in pairs for place in range(len(reply))]
    targets = network.tensor(np.array([t for _, reply in pairs for t in [*(x[0] for x in reply[1:]), network.end]]))
    return functional.cross_entropy(network.logits(states[owners, places]), targets, reduction="sum"), owners, targets


def padded_plain_loss(speaker: Speaker, layout: Layout) -> torch.Tensor:
    pairs = samples_of(layout)
    return likelihood_loss(speaker.network, read(speaker.network, [c + r for c, r in pairs]), pairs, 0)[0]


def padded_latent_loss(speaker: Speaker, layout: Layout) -> torch.Tensor:
    network, pairs = speaker.network, samples_of(layout)
    everyone = list(range(len(pairs)))
    lasts = read(network, [c + r for c, r in pairs])[everyone, [len(c) + len(r) - 1 for c, r in pairs]]
    latents = functional.gumbel_softmax(speaker.recogniser(lasts).float(), TEMPERATURE) @ speaker.latents
    states = read(network, [with_slot(*pair) for pair in pairs], latents)
    likelihood, owners, targets = likelihood_loss(network, states, pairs, 1)
    bags = network.logits(speaker.bag(states[everyone, [len(context) for context, _ in pairs]])).log_softmax(dim=1)
    return likelihood - bags[owners, targets].sum()


def generate_candidates(
    speaker: Speaker, context: Sample, marker: tuple[int, ...], top_k: int, most: int
) -> torch.Tensor:
    """A candidate for each latent from transformers' `generate`, in one batch with its key-value cache."""
    network = speaker.network
    vectors, positions = embed(network, [with_slot(context, [marker])] * len(speaker.latents), speaker.latents)
    extra = network.roles[marker[1]] + network.turns[marker[2]]
    words = network.language_model.get_input_embeddings()
    with words.register_forward_hook(lambda module, tokens, output: output + extra), own_attention(network):
        return network.language_model.generate(
            inputs_embeds=vectors,
            position_ids=positions,
            attention_mask=vectors.new_ones(vectors.shape[:2], dtype=torch.long),
            do_sample=True,
            top_k=top_k,
            max_new_tokens=most,
            pad_token_id=network.end,
        )
