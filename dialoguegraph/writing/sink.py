"""Turning a library that writes to a file into a stream of chunks."""

import io
from collections.abc import Iterator
from typing import IO, Any

CHUNK_BYTES = 1 << 20


class Sink(io.RawIOBase):
    """A file that keeps what is written to it until it is drained."""

    def __init__(self) -> None:
        self.parts: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.parts.append(bytes(data))
        return len(self.parts[-1])

    def drain(self) -> bytes:
        parts, self.parts = self.parts, []
        return b"".join(parts)


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    while chunk := file.read(CHUNK_BYTES):
        yield chunk
