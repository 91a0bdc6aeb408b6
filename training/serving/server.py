"""The socket. A connection carries one line of JSON each way.

{"folder", "method", "items"}  ->  {"results"}, or {"error", "field", "retry"}
"""

import select
import socketserver
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import orjson

from dialoguegraph.errors import Refused, Unavailable
from training.serving.batching import Batcher, Request
from training.serving.methods import METHODS

MOST_BYTES = 64 * 2**20


class Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 1024
    batcher: Batcher

    def server_activate(self) -> None:
        # Before it listens, so that there is no moment at which another user could connect.
        Path(self.socket.getsockname()).chmod(0o600)
        super().server_activate()


class Connection(socketserver.StreamRequestHandler):
    server: Server
    timeout = 30

    def handle(self) -> None:
        # The caller may have gone, or only have wanted to know that something listens.
        with suppress(OSError):
            if line := self.rfile.readline(MOST_BYTES):
                self.wfile.write(orjson.dumps(self.respond(line), option=orjson.OPT_SERIALIZE_NUMPY) + b"\n")

    def respond(self, line: bytes) -> dict[str, Any]:
        try:
            return {"results": self.server.batcher.submit(read_request(line, self.has_hung_up)).result()}
        except Refused as refusal:
            return {"error": str(refusal), "field": refusal.field, "retry": isinstance(refusal, Unavailable)}

    def has_hung_up(self) -> bool:
        watch = select.poll()
        watch.register(self.connection, select.POLLHUP)
        return bool(watch.poll(0))


def read_request(line: bytes, is_abandoned: Callable[[], bool]) -> Request:
    with suppress(orjson.JSONDecodeError):
        match orjson.loads(line):
            case {"folder": str(folder), "method": str(method), "items": list(items)} if method in METHODS:
                return Request(Path(folder), method, items, is_abandoned)
    raise Refused("A request is one line of JSON with a folder, a method and a list of items.")


@contextmanager
def listening(path: Path, batcher: Batcher) -> Iterator[None]:
    """Pass requests to the batcher, from a socket that no other user can open."""
    if path.is_socket():
        path.unlink()
    with Server(str(path), Connection) as server:
        server.batcher = batcher
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            path.unlink(missing_ok=True)
            server.shutdown()
