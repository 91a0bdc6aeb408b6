"""Where the marks of the agreement page's drawings go."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.utils.text import Truncator

MAX_SIDE = 45
NAME_LENGTH = 18
# The width of a letter, in pixels.
LETTER = 7


def matrix(cells: Iterable[tuple[str, str, float]], counts: dict[str, int], scheme: Sequence[str]) -> dict[str, Any]:
    """A heat map of (row, column, share) for the commonest labels in `counts`, in the scheme's order."""
    commonest = sorted(counts, key=lambda name: -counts[name])[:MAX_SIDE]
    names = sorted(commonest, key=lambda name: (scheme.index(name) if name in scheme else len(scheme), name))
    short = [Truncator(name).chars(NAME_LENGTH) for name in names]
    step = 52 if len(names) <= 12 else 26
    # Two bytes or more stand in for the width of a CJK character.
    longest = max((min(len(name.encode()), 2 * len(name)) for name in short), default=0) * LETTER
    slanted = longest > step
    left, top = longest + 14, longest * 3 // 4 + 18 if slanted else 24
    place = {name: index * step for index, name in enumerate(names)}
    return {
        "left": left,
        "top": top,
        "side": step * len(names),
        "width": left + step * len(names) + (top if slanted else 0),
        "height": top + step * len(names),
        "cell": step - 2,
        "middle": step // 2 - 1,
        "slanted": slanted,
        "left_out": len(counts) - len(names),
        "names": [{"name": name, "short": text, "at": place[name]} for name, text in zip(names, short, strict=True)],
        "cells": [
            {"row": row, "column": column, "x": place[column], "y": place[row], "share": share}
            for row, column, share in cells
            if row in place and column in place
        ],
    }


def kappa_mark(kappa: float | None, interval: list[float] | None) -> dict[str, float] | None:
    """A point and its interval, in percent of the axis. Anything below zero sits at zero."""
    if kappa is None:
        return None
    at, low, high = (round(max(value, 0) * 100, 1) for value in (kappa, *(interval or (kappa, kappa))))
    return {"at": at, "low": low, "high": high}
