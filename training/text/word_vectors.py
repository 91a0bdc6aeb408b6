"""Frozen word vectors, learnt from the corpus by word2vec or read from a file."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import nn
from torch.nn import functional

from dialoguegraph.errors import Refused
from training.engine.batches import Samples
from training.engine.loop import Stage, fit
from training.engine.run import Run

WINDOW = 5
NEGATIVES = 5
SHARED_NEGATIVES = 128


class SkipGram(nn.Module):
    """Skip-gram with negative sampling (Mikolov et al. 2013). A batch shares its negatives, as one matrix product."""

    def __init__(self, counts: np.ndarray, width: int) -> None:
        super().__init__()
        self.words = nn.Parameter(torch.randn(len(counts), width) / width)
        self.contexts = nn.Parameter(torch.zeros(len(counts), width))
        self.noise = torch.from_numpy(counts**0.75)

    def forward(self, sequences: list[Sequence[int]]) -> torch.Tensor:
        """The loss of each token, averaged over its neighbours, and summed."""
        device = self.words.device
        tokens = torch.tensor(list(chain.from_iterable(sequences)), device=device)
        owners = torch.repeat_interleave(torch.tensor([len(sequence) for sequence in sequences], device=device))
        words, contexts = functional.embedding(tokens, self.words), functional.embedding(tokens, self.contexts)
        fits, neighbours = words.new_zeros(len(tokens)), words.new_zeros(len(tokens))
        for gap in range(1, min(WINDOW + 1, len(tokens))):
            together = (owners[gap:] == owners[:-gap]).float()
            left, right = slice(None, -gap), slice(gap, None)
            for centre, other, edges in ((left, right, (0, gap)), (right, left, (gap, 0))):
                scores = (words[centre] * contexts[other]).sum(dim=1)
                fits = fits + functional.pad(functional.logsigmoid(scores) * together, edges)
                neighbours = neighbours + functional.pad(together, edges)
        negatives = torch.multinomial(self.noise, SHARED_NEGATIVES, replacement=True).to(device)
        misfits = functional.logsigmoid(-(words @ functional.embedding(negatives, self.contexts).T).float())
        return -(fits / neighbours.clamp(min=1) + NEGATIVES * misfits.mean(dim=1)).sum()


def learn_vectors(run: Run, sequences: Sequence[Sequence[int]], vocabulary: int) -> torch.Tensor:
    counts = np.bincount(np.fromiter(chain.from_iterable(sequences), np.int64), minlength=vocabulary)
    model = SkipGram(counts, run.settings.width).to(run.hardware.device)
    lengths = np.array([len(sequence) for sequence in sequences])
    samples = Samples(lengths, lengths, lambda numbers: model([sequences[number] for number in numbers]))
    settings = replace(run.settings, epochs=3, batch_tokens=2048, accumulation=1, minutes=run.settings.minutes / 4)
    fit(run, Stage("word vectors", settings, model, torch.optim.Adam(model.parameters(), 0.01, fused=True), samples))
    # Negative sampling pushes all words one way, which says nothing about any of them.
    words = model.words.detach()
    return standardise(words - torch.from_numpy(counts / counts.sum()).to(words) @ words)


def read_vectors(path: Path, tokenizer: Tokenizer, width: int) -> torch.Tensor:
    """Vectors from word2vec's text format. A piece that the file lacks gets a random one."""
    vectors, found = torch.randn(tokenizer.get_vocab_size(), width), {}
    pieces: dict[str, list[int]] = {}
    for piece, number in tokenizer.get_vocab().items():
        pieces.setdefault(piece.removeprefix("▁"), []).append(number)
    try:
        with path.open(encoding="utf-8-sig") as file:
            if (size := int(file.readline().split()[1])) != width:
                raise Refused(f"The vectors in {path} have {size} numbers each. Set width={size}.", field="settings")
            for line in file:
                word, _, numbers = line.partition(" ")
                for number in pieces.get(word, []):
                    found[number] = np.array(numbers.split(), np.float32).reshape(width)
    except (ValueError, IndexError):
        raise Refused(f"{path} is not in word2vec's text format, in UTF-8.", field="settings") from None
    if not found:
        raise Refused(f"{path} has none of the corpus's words.", field="settings")
    vectors[list(found)] = torch.from_numpy(np.stack(list(found.values())))
    return standardise(vectors)


def standardise(vectors: torch.Tensor) -> torch.Tensor:
    return functional.layer_norm(vectors, vectors.shape[1:]) / 2
