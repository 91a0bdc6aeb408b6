"""TF-IDF over token n-grams. Its tables are buffers, so they are saved with the model's weights."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from scipy import sparse
from torch import nn

MIXER = np.uint64(0x9E3779B97F4A7C15)


class NGrams(nn.Module):
    keys: torch.Tensor
    idf: torch.Tensor

    def __init__(self, longest: int) -> None:
        super().__init__()
        self.longest = longest
        self.register_buffer("keys", torch.zeros(0, dtype=torch.int64))
        self.register_buffer("idf", torch.zeros(0))

    def __len__(self) -> int:
        return len(self.keys)

    def learn(self, sequences: Sequence[Sequence[int]], most: int) -> None:
        """Keep the `most` n-grams that occur in the most sequences, and in two at least."""
        owners, keys = self.find(sequences)
        distinct, columns = np.unique(keys, return_inverse=True)
        counts = presence(owners, columns, (len(sequences), len(distinct))).sum(axis=0)
        kept = np.sort(np.argsort(-counts, kind="stable")[: min(most, int((counts > 1).sum()))])
        self.keys = torch.from_numpy(distinct[kept])
        self.idf = torch.from_numpy(np.log((1 + len(sequences)) / (1 + counts[kept])) + 1).float()

    def vectors(self, sequences: Sequence[Sequence[int]]) -> sparse.csr_array:
        """A unit vector for each sequence, below a row of zeros that stands for a missing utterance."""
        known = self.keys.cpu().numpy()
        owners, keys = self.find(sequences)
        columns = np.searchsorted(known, keys)
        found = np.append(known, 0)[columns] == keys
        vectors = presence(owners[found] + 1, columns[found], (len(sequences) + 1, len(known)))
        vectors.data = self.idf.cpu().numpy()[vectors.indices]
        return unit_rows(vectors)

    def find(self, sequences: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
        """Every n-gram's sequence and 64-bit hash."""
        tokens = np.fromiter(chain.from_iterable(sequences), np.uint64) + np.uint64(1)
        owners = np.repeat(np.arange(len(sequences)), [len(sequence) for sequence in sequences])
        hashes, all_owners, all_keys = tokens, [owners], [tokens]
        for extra in range(1, self.longest):
            hashes = hashes[:-1] * MIXER + tokens[extra:]
            whole = owners[:-extra] == owners[extra:]
            all_owners.append(owners[extra:][whole])
            all_keys.append(hashes[whole])
        return np.concatenate(all_owners), np.concatenate(all_keys).view(np.int64)


def presence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    # scikit-learn's solvers take only 32-bit indices.
    places = (rows.astype(np.int32), columns.astype(np.int32))
    matrix = sparse.csr_array((np.ones(len(rows), np.float32), places), shape=shape)
    matrix.data[:] = 1
    return matrix


def unit_rows(vectors: sparse.csr_array) -> sparse.csr_array:
    norms = np.sqrt(vectors.multiply(vectors).sum(axis=1))
    vectors.data /= np.repeat(norms, np.diff(vectors.indptr))
    return vectors
