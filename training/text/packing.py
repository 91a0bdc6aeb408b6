"""Laying sequences side by side in rows, so that almost nothing is spent on padding."""

from collections.abc import Sequence

import numpy as np


def pack(lengths: Sequence[int], width: int) -> np.ndarray:
    """Where each sequence starts, in rows of `width` laid end to end. Each row takes the longest that still fit."""
    waiting: list[list[int]] = [[] for _ in range(width + 1)]
    for number, length in enumerate(lengths):
        waiting[length].append(number)
    starts, left, row = np.empty(len(lengths), np.int64), len(lengths), 0
    while left:
        room = length = width
        while length:
            if waiting[length]:
                starts[waiting[length].pop()] = row * width + width - room
                room, left = room - length, left - 1
                length = min(length, room)
            else:
                length -= 1
        row += 1
    return starts
