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


def has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def fuses_attention(device: torch.device) -> bool:
    """In bf16 on a CPU, torch's fused kernel is several times slower than plain products on our short sequences."""
    return device.type != "cpu" or not torch.is_autocast_enabled("cpu")


def attention_mask(hidden: torch.Tensor) -> torch.Tensor:
    """Additive and float: some attention kernels take a boolean mask for numbers, and then hide nothing.

    It is finite, so that a padding token that sees nothing gives no NaN.
    """
    device = hidden.device.type
    return hidden.to(torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32) * -1e9


def prepare_hardware(device: torch.device, settings: Settings, processes: int) -> Hardware:
    """Tune this process for speed and for repeatable results."""
    # torch counts the machine's cores, and joblib also knows a container's quota.
    torch.set_num_threads(settings.threads or min(torch.get_num_threads(), joblib.cpu_count()))
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True, warn_only=True)
    torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    if device.type == "cuda":
        name = torch.cuda.get_device_name(device)
    else:
        keep_freed_memory()
        threads = torch.get_num_threads()
        name = f"CPU, {threads} thread{'s' * (threads > 1)}"
    bf16 = has_bf16(device) if settings.precision == "auto" else settings.precision == "bf16"
    name += ", bf16" if bf16 else ", fp32"
    return Hardware(device, bf16, f"{processes} × {name}" if processes > 1 else name)


def keep_freed_memory() -> None:
    """Stop glibc from handing activations back to the kernel, which would fault them in again at every step."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, 2**31 - 1)
