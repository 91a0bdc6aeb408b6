"""Telling the user how a stage goes."""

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
        self.losses: list[float] = []
        run.emit({"event": "planned", "stage": stage, "step": step, "steps": steps})
        run.log(f"{stage}: {steps} steps" + (f", resuming after step {step}" if step else ""))

    def reach(self, step: int, loss: float | None = None) -> None:
        now, last = monotonic(), step == self.steps
        if loss is not None:
            self.losses.append(loss)
        if step % max(1, self.steps // REPORTS) and not last and now - self.reported < REPORT_SECONDS:
            return
        mean = sum(self.losses) / len(self.losses) if self.losses else None
        left = round((now - self.started) / (step - self.first) * (self.steps - step), 1)
        self.run.emit({"event": "stepped", "stage": self.stage, "step": step, "loss": mean, "seconds_left": left})
        self.reported, self.losses = now, []
        if last or now - self.logged >= LOG_SECONDS:
            figure = "" if mean is None else f", loss {mean:.4f}"
            self.run.log(f"{self.stage}: step {step} of {self.steps}{figure}, {left:.0f} s left")
            self.logged = now
