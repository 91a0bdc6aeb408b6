"""Telling the user how a stage goes."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean
from time import monotonic

from training.engine.run import Run

REPORTS = 200
REPORT_SECONDS = 5
LOG_SECONDS = 15


class Pace:
    """Reports steps often enough for a smooth, live curve, and no more."""

    def __init__(self, run: Run, stage: str, step: int, steps: int) -> None:
        self.run, self.stage, self.first, self.steps = run, stage, step, steps
        self.started = self.reported = self.logged = monotonic()
        self.unreported: dict[str, list[float]] = defaultdict(list)
        run.emit({"event": "planned", "stage": stage, "step": step, "steps": steps})
        run.log(f"{stage}: {steps} steps" + (f", resuming after step {step}" if step else ""))

    def reach(self, step: int, loss: float | None = None, measures: Mapping[str, float] = {}) -> None:
        now, last = monotonic(), step == self.steps
        for name, value in ({} if loss is None else {"loss": loss, **measures}).items():
            self.unreported[name].append(value)
        if step % max(1, self.steps // REPORTS) and not last and now - self.reported < REPORT_SECONDS:
            return
        means = {name: fmean(values) for name, values in self.unreported.items()}
        left = round((now - self.started) / (step - self.first) * (self.steps - step), 1)
        self.run.emit({"event": "stepped", "stage": self.stage, "step": step, "means": means, "seconds_left": left})
        self.reported = now
        self.unreported.clear()
        if last or now - self.logged >= LOG_SECONDS:
            figures = "".join(f", {name} {mean:.4f}" for name, mean in means.items())
            self.run.log(f"{self.stage}: step {step} of {self.steps}{figures}, {left:.0f} s left")
            self.logged = now
