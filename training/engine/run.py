"""One attempt at a job: its folder, its processes and its voice."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import timedelta
from pathlib import Path
from time import strftime
from typing import Any, Self

import orjson
import torch
from accelerate import PartialState
from filelock import FileLock, Timeout

from dialoguegraph.recipes import EVENTS_FILE, MODEL_FOLDER, TAGS_FILE, Event, Settings, append_event
from training.engine.hardware import Hardware, choose_device, prepare_hardware
from training.failures import FolderTaken

MACHINE_SETTINGS = ("device", "precision", "threads")
"""These may change between attempts, so that a run can go on elsewhere."""
LOCK_SECONDS = 5
# The other processes wait while the leading one tags or scores a large corpus.
LONGEST_WAIT = timedelta(hours=12)


@dataclass
class Run:
    folder: Path
    settings: Settings
    hardware: Hardware
    processes: PartialState
    steps_taken: dict[str, int] = field(default_factory=dict)
    subfolder: str = ""

    @property
    def leads(self) -> bool:
        """Only the leading process writes."""
        return self.processes.is_main_process

    @property
    def checkpoints(self) -> Path:
        return self.folder / "checkpoints" / self.subfolder

    def part(self, name: str, settings: Settings) -> Self:
        """The run of a model that is trained along the way, with its own settings, tokenizer and checkpoints."""
        part = replace(self, settings=settings, subfolder=name)
        part.checkpoints.mkdir(exist_ok=True)
        return part

    def log(self, line: str) -> None:
        if self.leads:
            print(strftime("%H:%M:%S"), line, flush=True)

    def emit(self, event: Event) -> None:
        if self.leads:
            append_event(self.folder, event)

    def announce(self, activity: str) -> None:
        self.log(activity)
        self.emit({"event": "working", "activity": activity})

    def share(self, samples: Any) -> Any:
        """This process's part of some samples."""
        return samples[self.processes.process_index :: self.processes.num_processes]

    def add_up(self, tensor: torch.Tensor) -> torch.Tensor:
        """Sum a tensor over all processes, in place."""
        if self.processes.num_processes > 1:
            torch.distributed.all_reduce(tensor)
        return tensor

    def finish(self, metrics: dict[str, Any]) -> None:
        self.emit({"event": "finished", "metrics": metrics})
        figures = [f"{name} {value:g}" for name, value in metrics.items() if isinstance(value, int | float)]
        self.log(f"Finished: {', '.join(figures)}. {metrics.get('reason', '')}".strip())
        if self.leads:
            shutil.rmtree(self.checkpoints)


@contextmanager
def open_run(folder: Path, settings: Settings, inputs: Mapping[str, str]) -> Iterator[Run]:
    """Start or resume the run in `folder`. `inputs` identifies what it works on."""
    processes = PartialState(cpu=choose_device(settings.device).type == "cpu", timeout=LONGEST_WAIT)
    run = Run(folder, settings, prepare_hardware(processes.device, settings, processes.num_processes), processes)
    with ExitStack() as stack:
        if run.leads:
            run.checkpoints.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(FileLock(folder / "run.lock", timeout=LOCK_SECONDS))
            except Timeout:
                raise FolderTaken(f"Another run is using {folder}. Stop it, or choose another.") from None
            kept = {name: value for name, value in asdict(settings).items() if name not in MACHINE_SETTINGS}
            claim_folder(run, {**inputs, **kept})
            end_last_line(folder / EVENTS_FILE)
        processes.wait_for_everyone()
        run.emit({"event": "started", "device": run.hardware.name})
        run.log(f"Running on {run.hardware.name}")
        torch.manual_seed(settings.seed)
        yield run
    processes.destroy_process_group()


def claim_folder(run: Run, identity: dict[str, Any]) -> None:
    """Refuse to go on from the work of a different run. A folder with no work in it can be taken over."""
    path = run.folder / "run.json"
    results = [run.folder / MODEL_FOLDER, run.folder / TAGS_FILE]
    # Without run.json, whatever lies in checkpoints/ is somebody else's.
    if not any(work.exists() for work in [*results, *run.checkpoints.rglob("*.safetensors" if path.exists() else "*")]):
        shutil.rmtree(run.checkpoints)
        run.checkpoints.mkdir()
        path.write_bytes(orjson.dumps(identity, option=orjson.OPT_INDENT_2))
        return
    if not path.exists():
        raise FolderTaken(f"{run.folder} holds other results or checkpoints. Choose a new or empty folder.")
    earlier = orjson.loads(path.read_bytes())
    if changed := [name for name, value in identity.items() if earlier.get(name) != value]:
        raise FolderTaken(
            f"{run.folder} holds a run that differs in {', '.join(changed[:3])}. "
            "Repeat that run's command to resume it, or choose another folder.",
        )


def end_last_line(path: Path) -> None:
    """A full disk can cut an event short, and the next one must not join it."""
    if path.exists() and not path.read_bytes().endswith(b"\n"):
        with path.open("ab") as events:
            events.write(b"\n")
