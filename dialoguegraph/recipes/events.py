"""The events that a run appends to its folder, one JSON object a line, and the progress they add up to."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypedDict

import orjson

EVENTS_FILE = "events.jsonl"


class Started(TypedDict):
    """The first event of every attempt."""

    event: Literal["started"]
    device: str


class Working(TypedDict):
    """Work that has no steps, such as reading the snapshot."""

    event: Literal["working"]
    activity: str


class Planned(TypedDict):
    """A stage starts, or resumes after `step`: what an earlier attempt reported beyond that step is void."""

    event: Literal["planned"]
    stage: str
    step: int
    steps: int


class Stepped(TypedDict):
    """Sent some hundred times a stage, with the `loss` and any further measures since the last. Tagging has none."""

    event: Literal["stepped"]
    stage: str
    step: int
    means: dict[str, float]
    seconds_left: float


class Validated(TypedDict):
    event: Literal["validated"]
    stage: str
    step: int
    loss: float


class Finished(TypedDict):
    event: Literal["finished"]
    metrics: dict[str, Any]


class Failed(TypedDict):
    event: Literal["failed"]
    message: str


Event = Started | Working | Planned | Stepped | Validated | Finished | Failed


@dataclass
class Stage:
    """One optimisation. `losses`, `validation_losses` and each of `measures` are (step, value) points."""

    name: str
    steps: int = 0
    step: int = 0
    losses: list[tuple[int, float]] = field(default_factory=list)
    validation_losses: list[tuple[int, float]] = field(default_factory=list)
    measures: dict[str, list[tuple[int, float]]] = field(default_factory=dict)


@dataclass
class Progress:
    """Where a run stands. `metrics` is set once it has finished, and `error` if its latest attempt failed."""

    device: str = ""
    activity: str = ""
    stages: dict[str, Stage] = field(default_factory=dict)
    seconds_left: float | None = None
    metrics: dict[str, Any] | None = None
    error: str = ""

    def apply(self, event: Event) -> None:
        if event["event"] == "started":
            self.device, self.error, self.seconds_left = event["device"], "", None
        elif event["event"] == "working":
            self.activity, self.seconds_left = event["activity"], None
        elif event["event"] == "planned":
            stage = self.stages.setdefault(event["stage"], Stage(event["stage"]))
            stage.step, stage.steps, self.activity = event["step"], event["steps"], ""
            for curve in (stage.losses, stage.validation_losses, *stage.measures.values()):
                curve[:] = [point for point in curve if point[0] <= stage.step]
        elif event["event"] == "stepped":
            stage = self.stages[event["stage"]]
            stage.step, self.seconds_left = event["step"], event["seconds_left"]
            for name, mean in event["means"].items():
                curve = stage.losses if name == "loss" else stage.measures.setdefault(name, [])
                curve.append((stage.step, mean))
        elif event["event"] == "validated":
            self.stages[event["stage"]].validation_losses.append((event["step"], event["loss"]))
        elif event["event"] == "finished":
            self.metrics, self.activity, self.seconds_left = event["metrics"], "", None
        else:
            self.error, self.activity, self.seconds_left = event["message"], "", None


def append_event(folder: Path, event: Event) -> None:
    with (folder / EVENTS_FILE).open("ab") as events:
        events.write(orjson.dumps(event, option=orjson.OPT_APPEND_NEWLINE))


def read_progress(folder: Path) -> Progress:
    """Add up the events so far. It is safe to call before the run starts and while it writes."""
    progress, path = Progress(), folder / EVENTS_FILE
    for line in path.read_bytes().splitlines() if path.exists() else []:
        try:
            progress.apply(orjson.loads(line))
        except (orjson.JSONDecodeError, KeyError):
            continue  # A line still being written, or cut short by a full disk together with its stage's plan.
    return progress
