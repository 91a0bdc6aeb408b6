"""A pipe that never makes its writer wait: a temporary file that one thread fills while another reads it."""

import io
import os
import tempfile
from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import IO, Any

POLL_SECONDS = 0.005


def read_while_filled(fill: Callable[[IO[bytes]], None]) -> IO[bytes]:
    """What `fill` writes, in a thread that starts now. Reading raises what it raises, and closing stops it."""
    return io.BufferedReader(_Tail(fill))


class _Tail(io.RawIOBase):
    def __init__(self, fill: Callable[[IO[bytes]], None]) -> None:
        self.file = tempfile.TemporaryFile(buffering=1 << 18)  # noqa: SIM115 (closed with this reader)
        self.position = 0
        self.filled: Future[None] = Future()
        Thread(target=self._fill, args=[fill], daemon=True).start()

    def _fill(self, fill: Callable[[IO[bytes]], None]) -> None:
        try:
            fill(self.file)
            self.file.flush()
        except Exception as error:
            self.filled.set_exception(error)
        else:
            self.filled.set_result(None)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            # Asked before reading, or the last bytes could arrive between the two.
            was_filled = self.filled.done()
            if was_filled:
                self.filled.result()
            if (count := os.preadv(self.file.fileno(), [buffer], self.position)) or was_filled:
                self.position += count
                return count
            wait([self.filled], POLL_SECONDS)

    def close(self) -> None:
        self.file.close()
        super().close()
