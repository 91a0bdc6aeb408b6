"""Sharing held-out units (subtrees or conversations) among train, validation and test."""

from collections.abc import Mapping

TRAIN, VALIDATION, TEST = "train", "validation", "test"
SHARES = {TRAIN: 0.90, TEST: 0.05, VALIDATION: 0.05}
SPLITS = (TRAIN, VALIDATION, TEST)


def next_split(counts: Mapping[str, int]) -> str:
    """The split of a new unit, given how many units each split has: an empty one, else the furthest below quota."""
    for split in SHARES:
        if not counts.get(split):
            return split
    total = sum(counts.values()) + 1
    return max(SHARES, key=lambda split: SHARES[split] * total - counts[split])
