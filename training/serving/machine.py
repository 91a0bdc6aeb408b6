"""The memory, cores and card that models are loaded onto."""

import gc
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from dialoguegraph.errors import Refused
from training import load_model

GB = 2**30
CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def memory_of_machine() -> int:
    limits = [psutil.virtual_memory().total]
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(path.read_text()))
    return min(limits)


def load_on(device: str, threads: int, folder: Path) -> Any:
    try:
        import joblib
        import torch

        # joblib knows a container's quota, which torch does not.
        cores = joblib.cpu_count(only_physical_cores=True)
        torch.set_num_threads(threads if threads > 0 else max(1, min(cores, joblib.cpu_count() - 1)))
        return load_model(folder, device)
    except ModuleNotFoundError as error:
        raise Refused(
            f"Using a model needs a library that is not installed here ({error.name}). "
            'Install it with: pip install "dialoguegraph[train]"'
        ) from None


def release_memory() -> None:
    """Give back what unloaded models held, so that a training job can have it."""
    gc.collect()
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()
