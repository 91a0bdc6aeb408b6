"""The transformer: a causal language model, with embeddings for roles and turns and with the tree's attention."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer
from torch import nn
from torch.nn import functional

from dialoguegraph.errors import Refused
from dialoguegraph.recipes import SCRATCH, PlatoSettings
from training.plato.attention import IMPLEMENTATION, Memory, Sight
from training.plato.layouts import BLANK, POSITION, Strip
from training.plato.lean import LeanGpt2
from training.text.pretrained import count_heads, fetch_config, fetch_weights, rebuild, require_room, with_dropout
from training.text.tokens import END

# Architectures whose tokens meet only in plain attention. A convolution or a recurrence would mix siblings.
ARCHITECTURES = ("gpt2", "gpt_neox", "llama", "qwen2", "qwen3")
BLOCK = 64
Layers = Callable[[torch.Tensor, torch.Tensor, Sight], torch.Tensor]


class Network(nn.Module):
    def __init__(self, language_model: Any, turns: int) -> None:
        super().__init__()
        language_model.set_attn_implementation(IMPLEMENTATION)
        self.language_model, config = language_model, language_model.config
        # In a tuple, they are not saved twice. Looking them up would slow every decoding step.
        self.tables = language_model.get_input_embeddings(), language_model.get_output_embeddings()
        self.width: int = config.hidden_size
        self.end = int(np.ravel(config.eos_token_id)[0])
        # Zeros leave a pretrained model as it was.
        self.roles = nn.Parameter(torch.zeros(2, self.width))
        self.turns = nn.Parameter(torch.zeros(turns + 1, self.width))
        self.blank = nn.Parameter(torch.randn(self.width) * self.spread)

    @property
    def spread(self) -> float:
        """The size of the numbers in a word's embedding."""
        return self.tables[0].weight[:1000].std().item()

    def save_config(self, folder: Path) -> None:
        self.language_model.config.save_pretrained(folder)

    def tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.as_tensor(array, device=self.blank.device)

    def layers(self, vectors: torch.Tensor, positions: torch.Tensor, sight: Sight) -> torch.Tensor:
        body = self.language_model.base_model
        return body(inputs_embeds=vectors[None], position_ids=positions[None], use_cache=False, sight=sight)[0][0]

    def decoding_layers(self) -> Layers:
        """The same as `layers`, by the quickest way for many small passes."""
        body = self.language_model.base_model
        return LeanGpt2(body) if body.config.model_type == "gpt2" else self.layers

    def forward(
        self,
        strip: Strip,
        latents: torch.Tensor | None = None,
        memory: Memory = (),
        block: int = BLOCK,
        layers: Layers | None = None,
    ) -> tuple[torch.Tensor, Memory]:
        """The final state of each token, and the keys and values for a later pass."""
        sight = Sight(strip.first, strip.last, memory if strip.remembers else (), block, self.blank.device)
        inputs = self.tensor(np.hstack([strip.inputs, np.zeros((4, sight.padding), np.int64)]))
        vectors = self.embed(inputs)
        if latents is not None:
            vectors = vectors.index_add(0, self.tensor(strip.slots), latents.to(vectors.dtype))
        return (layers or self.layers)(vectors, inputs[POSITION], sight), sight.kept

    def summarise(self, strip: Strip) -> tuple[torch.Tensor, Memory]:
        """As `forward`, with the states of the slots alone. The last feed-forward layer then skips all other tokens."""
        slots, length = self.tensor(strip.slots), 0

        def narrow(module: nn.Module, inputs: tuple[torch.Tensor]) -> torch.Tensor:
            nonlocal length
            length = inputs[0].shape[1]
            return inputs[0].index_select(1, slots)

        def widen(module: nn.Module, inputs: tuple[torch.Tensor], outputs: torch.Tensor) -> torch.Tensor:
            return outputs.new_zeros(1, length, self.width).index_add(1, slots, outputs)

        *_, last = (module for name, module in self.language_model.named_modules() if name.endswith(".mlp"))
        with last.register_forward_pre_hook(narrow), last.register_forward_hook(widen):
            states, memory = self(strip)
        return states.index_select(0, slots), memory

    def embed(self, inputs: torch.Tensor) -> torch.Tensor:
        tokens, roles, turns, _ = inputs.unbind()
        words = torch.embedding(self.tables[0].weight, tokens.clamp(min=0))
        words = torch.where((tokens == BLANK).unsqueeze(-1), self.blank, words)
        return words + torch.embedding(self.roles, roles) + torch.embedding(self.turns, turns)

    def pick(self, states: torch.Tensor, places: np.ndarray) -> torch.Tensor:
        return states.index_select(0, self.tensor(places))

    def logits(self, states: torch.Tensor) -> torch.Tensor:
        return self.tables[1](states).float()

    def surprise(self, states: torch.Tensor, places: np.ndarray, targets: np.ndarray) -> torch.Tensor:
        """The negative log-likelihood of each target. Logits are computed only where there is one."""
        return functional.cross_entropy(self.logits(self.pick(states, places)), self.tensor(targets), reduction="none")


def new_network(settings: PlatoSettings, tokenizer: Tokenizer) -> Network:
    # The window always holds one utterance, and the reply may follow its marker to the limit.
    positions = max(settings.context_tokens, settings.max_tokens + 1) + settings.max_tokens + 1
    if settings.backbone == SCRATCH:
        config = transformers.GPT2Config(
            vocab_size=tokenizer.get_vocab_size(),
            n_positions=positions,
            n_embd=settings.width,
            n_layer=settings.layers or 4,
            n_head=count_heads(settings.width),
            activation_function="gelu",
            bos_token_id=tokenizer.token_to_id(END),
            eos_token_id=tokenizer.token_to_id(END),
        )
        language_model = transformers.AutoModelForCausalLM.from_config(with_dropout(config, settings.dropout))
        return Network(language_model, settings.turns)
    config = fetch_config(settings)
    if config.model_type not in ARCHITECTURES:
        raise Refused(
            f"{settings.backbone} is a {config.model_type} model. The generator's backbone is '{SCRATCH}' or a causal "
            f"language model of one of these kinds: {', '.join(ARCHITECTURES)}.",
            field="settings",
        )
    if getattr(config, "activation_function", "") == "gelu_new":
        config.activation_function = "gelu_pytorch_tanh"  # The same function, in one kernel.
    require_room(settings, config, positions)
    return Network(fetch_weights(transformers.AutoModelForCausalLM, settings, config), settings.turns)


def saved_network(folder: Path, settings: PlatoSettings) -> Network:
    network = Network(rebuild(transformers.AutoModelForCausalLM, folder), settings.turns)
    # Stored by columns, the word table gives a CPU the logits of a few tokens up to three times as fast.
    words = network.tables[1].weight
    words.data = words.data.T.contiguous().T
    return network
