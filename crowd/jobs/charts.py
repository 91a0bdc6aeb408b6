"""Where the marks of the training pages' charts go."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from crowd.agreement.drawings import matrix
from dialoguegraph.recipes import Stage

WIDTH, HEIGHT = 520, 260
LEFT, RIGHT, TOP, BOTTOM = 44, WIDTH - 14, 10, HEIGHT - 48
Points = Sequence[tuple[float, float | None]]


@dataclass(frozen=True)
class Series:
    name: str
    points: Points
    colour: int
    dashed: bool = False


@dataclass(frozen=True)
class Axis:
    ticks: list[float]
    start: int
    end: int

    def place(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)

    @property
    def labels(self) -> list[tuple[float, str]]:
        return [(self.place(tick), f"{tick:,.10g}") for tick in self.ticks]


@dataclass(frozen=True)
class Chart:
    title: str
    x_name: str
    x: Axis
    y: Axis
    series: list[Series]
    marker: float | None = None
    box: str = field(default=f"0 0 {WIDTH} {HEIGHT}", init=False)

    @property
    def lines(self) -> list[tuple[Series, list[tuple[float, float]]]]:
        return [
            (series, [(self.x.place(x), self.y.place(y)) for x, y in series.points if y is not None])
            for series in self.series
        ]

    @property
    def marker_x(self) -> float | None:
        return None if self.marker is None else self.x.place(self.marker)


def round_ticks(low: float, high: float) -> list[float]:
    """About five round numbers that span the range."""
    span = max(high - low, abs(high) / 100, 1e-3)
    power = 10 ** math.floor(math.log10(span / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if span / (power * factor) <= 6)
    first = math.floor(low / step)
    return [round(number * step, 10) for number in range(first, max(math.ceil(high / step), first + 1) + 1)]


def loss_chart(title: str, series: list[Series], steps: int) -> Chart | None:
    losses = [loss for line in series for _, loss in line.points if loss is not None]
    if not losses:
        return None
    x = Axis(round_ticks(0, max(steps, 5)), LEFT, RIGHT)
    y = Axis(round_ticks(min(losses), max(losses)), BOTTOM, TOP)
    return Chart(title, "Step", x, y, [line for line in series if line.points])


def stage_charts(stage: Stage) -> list[Chart]:
    series = [Series("Training", stage.losses, 1), Series("Validation", stage.validation_losses, 2, dashed=True)]
    charts = [loss_chart(f"Loss: {stage.name}", series, stage.steps)]
    for name, points in stage.measures.items():
        charts.append(loss_chart(f"{name.capitalize()}: {stage.name}", [Series("Training", points, 1)], stage.steps))
    return [chart for chart in charts if chart]


def comparison_charts(runs: dict[str, list[Stage]]) -> list[Chart]:
    """A chart of training loss and one of validation loss for each stage, with a line for each run."""
    charts = []
    for name in dict.fromkeys(stage.name for stages in runs.values() for stage in stages):
        found = [
            (label, colour, stage)
            for colour, (label, stages) in enumerate(runs.items(), start=1)
            for stage in stages
            if stage.name == name
        ]
        steps = max(stage.steps for _, _, stage in found)
        for title, attribute in (("Training", "losses"), ("Validation", "validation_losses")):
            series = [Series(label, getattr(stage, attribute), n, dashed=n % 2 == 0) for label, n, stage in found]
            charts.append(loss_chart(f"{title} loss: {name}", series, steps))
    return [chart for chart in charts if chart]


def threshold_chart(curve: list[dict[str, Any]], threshold: float | None) -> Chart:
    series = [
        Series("Precision", [(point["threshold"], point["precision"]) for point in curve], 1),
        Series("Recall", [(point["threshold"], point["recall"]) for point in curve], 2, dashed=True),
    ]
    ticks = round_ticks(0, 1)
    x, y = Axis(ticks, LEFT, RIGHT), Axis(ticks, BOTTOM, TOP)
    return Chart("Precision and recall on the test split", "Threshold", x, y, series, threshold)


def confusion_matrix(acts: list[str], confusion: list[list[int]]) -> dict[str, Any]:
    rows = dict(zip(acts, confusion, strict=False))
    cells = [
        (act, chosen, count / sum(row))
        for act, row in rows.items()
        for chosen, count in zip(acts, row, strict=True)
        if count
    ]
    return matrix(cells, {act: sum(row) for act, row in rows.items()}, acts)
