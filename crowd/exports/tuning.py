"""Settings for a process that does nothing but export. They take effect only if Arrow has not been imported yet."""

import ctypes
import os
import platform
import sys

# From glibc's malloc.h.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


def tune_process() -> None:
    # Arrow's own allocator keeps far more than one batch.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if platform.libc_ver()[0] == "glibc":
        # Keep a batch's memory for the next one. Getting it back from the system is a third of the work of `paths`.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, 32 << 20)
        mallopt(M_TRIM_THRESHOLD, 64 << 20)
    # No export multiplies dense matrices, and idle threads spin at first.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.meta_path.insert(0, _WithoutPandas())


class _WithoutPandas:
    """Where pandas is installed, Arrow imports it just to recognise its types. That takes a third of a second."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)
