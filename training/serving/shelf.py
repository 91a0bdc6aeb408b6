"""The models that are in memory."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dialoguegraph.errors import Refused
from training.serving.machine import GB, release_memory

IDLE_SECONDS = 3600


@dataclass
class Loaded:
    model: Any
    size: int
    used_at: float = 0


class Shelf:
    """Loads on demand. To keep the weights within `limit` bytes, it first unloads what was used longest ago."""

    def __init__(self, limit: int, load: Callable[[Path], Any]) -> None:
        self.limit, self.load = limit, load
        self.loaded: dict[Path, Loaded] = {}

    def take(self, folder: Path) -> Any:
        if folder not in self.loaded:
            size = sum(file.stat().st_size for file in folder.rglob("*.safetensors"))
            self._make_room(size)
            self.loaded[folder] = Loaded(self.load(folder), size)
        self.loaded[folder].used_at = time.monotonic()
        return self.loaded[folder].model

    def unload_idle(self, seconds: float = IDLE_SECONDS) -> None:
        for folder in list(self.loaded):
            if time.monotonic() - self.loaded[folder].used_at >= seconds:
                self._unload(folder)

    def _make_room(self, size: int) -> None:
        if size > self.limit:
            raise Refused(
                f"This model's weights take {size / GB:.3g} GB, and models may have {self.limit / GB:.3g} GB. "
                "Start again with a higher MODEL_MEMORY_GB."
            )
        while size + sum(loaded.size for loaded in self.loaded.values()) > self.limit:
            self._unload(min(self.loaded, key=lambda folder: self.loaded[folder].used_at))

    def _unload(self, folder: Path) -> None:
        del self.loaded[folder]
        release_memory()
