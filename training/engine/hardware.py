"""Choosing the device, the precision and the threads."""

import ctypes
import os
import platform
from dataclasses import dataclass

import joblib
import torch

from dialoguegraph.errors import Refused
from dialoguegraph.recipes import Settings

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    bf16: bool
    name: str

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16)


def choose_device(wish: str) -> torch.device:
    if wish == "cuda" and not torch.cuda.is_available():
        raise Refused("PyTorch finds no CUDA GPU here. Set device=auto, or use a machine that has one.")
    return torch.device(("cuda" if torch.cuda.is_available() else "cpu") if wish == "auto" else wish)


def prepare_hardware(device: torch.device, settings: Settings, processes: int) -> Hardware:
    """Tune this process for speed and for repeatable results."""
    # torch counts the machine's cores, and joblib also knows a container's quota.
    torch.set_num_threads(settings.threads or min(torch.get_num_threads(), joblib.cpu_count()))
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True, warn_only=True)
    torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    if device.type == "cuda":
        native, name = torch.cuda.is_bf16_supported(including_emulation=False), torch.cuda.get_device_name(device)
    else:
        keep_freed_memory()
        threads = torch.get_num_threads()
        native, name = torch.cpu._is_avx512_bf16_supported(), f"CPU, {threads} thread{'s' * (threads > 1)}"
    bf16 = native if settings.precision == "auto" else settings.precision == "bf16"
    name += ", bf16" if bf16 else ", fp32"
    return Hardware(device, bf16, f"{processes} × {name}" if processes > 1 else name)


def keep_freed_memory() -> None:
    """Stop glibc from handing activations back to the kernel, which would fault them in again at every step."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, 2**31 - 1)
