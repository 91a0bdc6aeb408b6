import math
import re
from collections import Counter
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from django import template
from django.utils.html import format_html

if TYPE_CHECKING:
    from dialoguegraph.statistics import Distribution

register = template.Library()

BEFORE, AFTER = 120, 200
WIDTH, HEIGHT, LEFT = 440, 130, 56
MOST_BARS, MOST_TICKS = 30, 10


@register.filter
def around(text: str, query: str) -> str:
    """The part of a text where `query` first occurs, with the match marked."""
    match = re.search(re.escape(query), text, re.IGNORECASE)
    start, end = match.span() if match else (0, 0)
    before = text[:start] if start <= BEFORE else "…" + text[start - BEFORE : start]
    after = text[end:] if len(text) - end <= AFTER else text[end : end + AFTER] + "…"
    return format_html("{}<mark>{}</mark>{}", before, text[start:end], after)


@register.inclusion_tag("explorer/histogram.html")
def histogram(distribution: "Distribution", title: str, colour: int) -> dict[str, Any]:
    """Bars of equal width. The longest hundredth share the last one, so that a few outliers flatten nothing."""
    context = {"title": title, "colour": colour, "distribution": distribution}
    counts = distribution.counts
    if not counts:
        return context
    low, high = min(counts), max(counts)
    if high - low >= MOST_BARS:
        enough = 0.99 * sum(counts.values())
        high = next(value for value, seen in zip(counts, accumulate(counts.values()), strict=True) if seen >= enough)
    span = math.ceil((high - low + 1) / MOST_BARS)
    last = (high - low) // span + (high < max(counts))
    heights = Counter[int]()
    for value, count in counts.items():
        heights[min((value - low) // span, last)] += count
    most, step = max(heights.values()), (WIDTH - LEFT) / max(last + 1, 6)
    bars = []
    for index in range(last + 1):
        start = low + index * span
        end = max(counts) if index == last else start + span - 1
        height = round(max(HEIGHT * heights[index] / most, 1), 1) if heights[index] else 0
        bars.append(
            {
                "x": round(LEFT + index * step + 1, 1),
                "middle": round(LEFT + (index + 0.5) * step, 1),
                "y": HEIGHT - height,
                "height": height,
                "count": heights[index],
                "values": f"{start:,}" if start == end else f"{start:,} to {end:,}",
                "tick": "" if index % math.ceil((last + 1) / MOST_TICKS) else f"{start:,}",
            }
        )
    grouping = {"span": span, "rest_from": low + last * span if high < max(counts) else None}
    return {**context, **grouping, "bars": bars, "bar_width": round(step - 2, 1), "most": most}
