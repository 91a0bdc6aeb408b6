"""Labels arranged for the consensus: the classes that each item may have, and what speaks for each.

A cell is one entry (rater, truth, choice) of the raters' matrices. Only cells that some label can fall in are kept.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import sparse

from dialoguegraph.agreement.votes import Votes

# An item's class is sought among its most chosen labels only, so the cost follows the labels and not the classes.
MAX_CANDIDATES = 5


@dataclass(frozen=True)
class Candidates:
    """The possible classes of some items, item by item and the most chosen first. Narrow types keep millions small."""

    sizes: np.ndarray
    truth: np.ndarray
    votes: np.ndarray
    # Candidates by the cells in `keys`: 1 where a label of the item falls in the cell if the candidate is true.
    evidence: sparse.csr_array
    keys: np.ndarray

    def over_item(self, operation: np.ufunc, values: np.ndarray) -> np.ndarray:
        """Reduce the values of each item's candidates, and give each of them the result."""
        return np.repeat(operation.reduceat(values, self.starts()), self.sizes)

    def starts(self) -> np.ndarray:
        return np.cumsum(self.sizes, dtype=np.int64) - self.sizes


@dataclass(frozen=True)
class Cells:
    rater: np.ndarray
    truth: np.ndarray
    choice: np.ndarray
    # Numbers the rows (rater, truth).
    row: np.ndarray


def list_candidates(votes: Votes) -> Candidates:
    counts, classes = votes.counts.tocoo(), len(votes.classes)
    order = np.argsort(counts.row * (votes.sizes.max() + 1) - counts.data, kind="stable")
    kept = order[np.arange(len(order)) - votes.counts.indptr[counts.row] < MAX_CANDIDATES]
    item, truth = counts.row[kept], counts.col[kept]

    # Each candidate gets a copy of its item's labels.
    starts = np.concatenate([[0], np.cumsum(votes.sizes)])
    labels = sparse.csr_array((np.ones(len(votes.item), np.int8), votes.rater * classes + votes.choice, starts))[item]
    keys = labels.indices.astype(np.int64) * classes + np.repeat(truth, np.diff(labels.indptr))
    cells = pa.array(keys).dictionary_encode()
    return Candidates(
        np.bincount(item).astype(np.int8),
        truth.astype(np.int16),
        counts.data[kept].astype(np.int32),
        sparse.csr_array((labels.data, np.array(cells.indices), labels.indptr.astype(np.int32))),
        cells.dictionary.to_numpy(),
    )


def list_cells(parts: Sequence[Candidates], classes: int) -> tuple[Cells, list[np.ndarray]]:
    """The cells of all parts, and where each part's own are among them."""
    keys, places = np.unique(np.concatenate([part.keys for part in parts]), return_inverse=True)
    rater, choice, truth = keys // classes**2, keys // classes % classes, keys % classes
    _, row = np.unique(rater * classes + truth, return_inverse=True)
    return Cells(rater, truth, choice, row), np.split(places, np.cumsum([len(part.keys) for part in parts])[:-1])
