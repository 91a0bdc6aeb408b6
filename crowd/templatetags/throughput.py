from typing import Any

from django import template

from crowd.dashboard.pace import Throughput

register = template.Library()

# The width is in percent and the height in pixels, so that the chart fits any screen and its labels keep their size.
WIDTH, HEIGHT = 100, 150


@register.inclusion_tag("dashboard/throughput.html")
def throughput_chart(throughput: Throughput) -> dict[str, Any]:
    """Stacked bars, one colour for each kind of work."""
    periods = throughput.periods
    most = max(max(sum(period.tasks.values()) for period in periods), 1)
    step = WIDTH / len(periods)
    bars = []
    for index, period in enumerate(periods):
        top = float(HEIGHT)
        for series, (kind, count) in enumerate(period.tasks.items(), start=1):
            if count:
                height = HEIGHT * count / most
                top -= height
                box = {"x": round(index * step, 2), "y": round(top, 1), "height": round(height, 1)}
                bars.append({**box, "series": series, "kind": kind, "count": count, "start": period.start})
    return {
        "unit": throughput.unit,
        "bars": bars,
        "bar_width": round(step * 0.8, 2),
        "most": most,
        "kinds": periods[0].tasks,
        "first": periods[0].start,
        "middle": periods[len(periods) // 2].start,
        "format": {"minute": "H:i", "hour": "j M, H:i", "day": "j M"}[throughput.unit],
    }
