"""The order in which a rater meets the models, and the seeds that the models get."""

import hashlib
import random


def derive_seed(*parts: object) -> int:
    """A seed of 31 bits that depends on the parts alone."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:4]) >> 1


def williams_design(size: int) -> list[list[int]]:
    """Orders in which each model takes each place, and directly follows each other model, equally often.

    The first row is 0, 1, n-1, 2, n-2, …, and each further row adds one. An odd size also needs the rows reversed.
    """
    first = [(place + 1) // 2 if place % 2 else -place // 2 for place in range(size)]
    rows = [[(model + shift) % size for model in first] for shift in range(size)]
    return rows + [row[::-1] for row in rows] if size % 2 else rows


def order_of(models: int, seed: int, item: int, opinion: int) -> list[int]:
    """The models' order for one opinion on one item, both counted from 0.

    Each run of items uses every row of the design once, shuffled so that a rater finds no pattern. The opinions on
    one item take successive rows.
    """
    rows = williams_design(models)
    run, place = divmod(item, len(rows))
    shuffled = random.Random(derive_seed(seed, "order", run)).sample(range(len(rows)), len(rows))
    return rows[(shuffled[place] + opinion) % len(rows)]
