"""What the two generators share."""

from collections.abc import Iterable, Sequence
from typing import Any
from zlib import crc32

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import nn

from dialoguegraph.chat import Prompt, Reply
from dialoguegraph.errors import Refused
from dialoguegraph.recipes import GeneratorSettings
from training.engine.hardware import has_bf16
from training.engine.muon import Muon
from training.engine.optimisers import adamw
from training.engine.run import Run
from training.model import Model
from training.text.tokens import closing_texts, opening_pieces

PROMPTS_AT_ONCE = 16


class Generator(Model):
    settings: GeneratorSettings
    marks: torch.Tensor
    """The tokens that are no text, the end first."""

    def __init__(self, settings: GeneratorSettings, tokenizer: Tokenizer, end: int, acts: Sequence[str] = ()) -> None:
        super().__init__(settings, tokenizer, acts)
        self.end = end
        marks = {number for number, token in tokenizer.get_added_tokens_decoder().items() if token.special}
        self.register_buffer("marks", torch.tensor([end, *marks - {end}]), persistent=False)

    def reply(self, turns: Sequence[str], **options: Any) -> Reply:
        """Answer a dialogue, oldest turn first. The options are those of `dialoguegraph.chat.Prompt`."""
        return self.answer([Prompt(turns, **options)])[0]

    def answer(self, prompts: Sequence[Prompt]) -> list[Reply]:
        """Answer several dialogues together, which is faster than one by one."""
        for prompt in prompts:
            self.check(prompt)
        parts = [prompts[start : start + PROMPTS_AT_ONCE] for start in range(0, len(prompts), PROMPTS_AT_ONCE)]
        with torch.no_grad(), self.autocast():  # Under inference_mode, autocast would cast each weight at each step.
            return [reply for part in parts for reply in self.compose(part)]

    def check(self, prompt: Prompt) -> None:
        if isinstance(prompt.turns, str) or not prompt.turns:
            raise Refused("Give the dialogue so far as a list of one utterance or more.")
        if prompt.act is not None and prompt.act not in self.acts:
            choices = f"Choose from: {', '.join(self.acts)}." if self.acts else "It was trained without acts."
            raise Refused(f"This model has no act '{prompt.act}'. {choices}", field="act")

    def compose(self, prompts: Sequence[Prompt]) -> list[Reply]:
        raise NotImplementedError

    def autocast(self) -> torch.autocast:
        enabled = self.settings.precision != "fp32" and has_bf16(self.device)
        return torch.autocast(self.device.type, torch.bfloat16, enabled=enabled)

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text after a marker, for which the end token serves."""
        return [[self.end, *pieces] for pieces in opening_pieces(self.tokenizer, texts, self.settings.max_tokens)]

    def endings(self, turns: Sequence[str]) -> list[str]:
        """A chat's turns, cut to size from the start, as what a long input asks usually stands at its end."""
        return closing_texts(self.tokenizer, turns, self.settings.max_tokens)

    def detokenize(self, tokens: Iterable[int]) -> str:
        return self.tokenizer.decode(list(tokens)).strip()

    def limit_of(self, prompt: Prompt) -> int:
        most = min(self.settings.reply_tokens, self.settings.max_tokens)
        return max(1, min(most, prompt.max_tokens or most))

    def silence(self, scores: torch.Tensor, opening: bool) -> torch.Tensor:
        """Rule out, in place, the tokens that are no text, and an end before the first word."""
        return scores.index_fill_(-1, self.marks if opening else self.marks[1:], -torch.inf)


def new_optimiser(run: Run, settings: GeneratorSettings, trained: nn.Module, rate: float) -> torch.optim.Optimizer:
    return Muon(trained, rate, run.hardware.bf16) if settings.optimiser == "muon" else adamw(trained.parameters(), rate)


def chance_of(prompt: Prompt) -> np.random.Generator:
    """Random numbers that depend on the prompt alone, and not on what it is batched with."""
    return np.random.default_rng([prompt.seed % 2**63, len(prompt.turns), crc32(prompt.turns[-1].encode())])


def sample(weights: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """For each row of weights, the column that its random number from 0 to 1 picks."""
    totals = weights.cumsum(axis=1)
    return (totals < draws[:, None] * totals[:, -1:]).sum(axis=1)
