"""One line for all requests. Those that wait for the same model are answered together."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dialoguegraph.errors import Refused, Unavailable
from training.failures import OUT_OF_MEMORY, explain_failure
from training.serving.methods import METHODS
from training.serving.shelf import Shelf

logger = logging.getLogger(__name__)

BATCH_ITEMS = 16
# So many items may always wait, as while a model loads. More may while they would be answered soon.
ALWAYS_ADMITTED, MOST_ADMITTED = 16, 128
LONGEST_WAIT = 10
TIDY_SECONDS = 60


@dataclass(eq=False)
class Request:
    folder: Path
    method: str
    items: list[Any]
    is_abandoned: Callable[[], bool] = lambda: False
    results: Future[list[Any]] = field(default_factory=Future)


class Batcher:
    """Any thread may `submit`. Models are not thread-safe, so one thread alone calls `run`."""

    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self.waiting: list[Request] = []
        self.arrival = threading.Condition()
        self.seconds_an_item = 1.0

    def submit(self, request: Request) -> Future[list[Any]]:
        with self.arrival:
            self._drop_abandoned()
            items = sum(len(ahead.items) or 1 for ahead in self.waiting)
            if items >= (ALWAYS_ADMITTED if self.seconds_an_item * items > LONGEST_WAIT else MOST_ADMITTED):
                raise Unavailable("The models are busy. Try again in a moment.")
            self.waiting.append(request)
            self.arrival.notify()
        return request.results

    def run(self) -> None:
        while True:
            self.answer_next()
            self.shelf.unload_idle()

    def answer_next(self) -> None:
        """Answer the oldest request, and with it others of its kind. Nothing is held back to fill a batch."""
        with self.arrival:
            self._drop_abandoned()
            if not self.arrival.wait_for(lambda: self.waiting, TIDY_SECONDS):
                return
            first = self.waiting[0]
        try:
            self.shelf.take(first.folder)
        except Exception as error:
            if batch := self._take_batch(first):
                self._fail(batch, error)
        else:
            # Only now, so that it includes those that came while the model loaded.
            if batch := self._take_batch(first):
                self._answer(batch)

    def _take_batch(self, first: Request) -> list[Request]:
        """Empty if all who asked for this model left while it loaded."""
        batch: list[Request] = []
        room = BATCH_ITEMS
        with self.arrival:
            self._drop_abandoned()
            for request in list(self.waiting):
                is_alike = (request.folder, request.method) == (first.folder, first.method)
                if is_alike and (not batch or len(request.items) <= room):
                    self.waiting.remove(request)
                    batch.append(request)
                    room -= len(request.items)
        return batch

    def _drop_abandoned(self) -> None:
        for request in [each for each in self.waiting if each.is_abandoned()]:
            self.waiting.remove(request)
            request.results.set_exception(Unavailable("The caller stopped waiting."))

    def _answer(self, batch: list[Request]) -> None:
        try:
            results = self._compute(batch[0], [item for request in batch for item in request.items])
        except Exception as error:
            if len(batch) == 1:
                self._fail(batch, error)
                return
        else:
            for request in batch:
                request.results.set_result([results.pop(0) for _item in request.items])
            return
        # One bad request must not fail the others, and a smaller batch may fit in memory.
        for request in batch:
            self._answer([request])

    def _compute(self, first: Request, items: list[Any]) -> list[Any]:
        if not items:
            return []
        model, started = self.shelf.take(first.folder), time.monotonic()
        results = METHODS[first.method](model, items)
        self.seconds_an_item = (self.seconds_an_item + (time.monotonic() - started) / len(items)) / 2
        return results

    def _fail(self, batch: list[Request], error: Exception) -> None:
        refusal: Refused
        if OUT_OF_MEMORY in (explain_failure(error) or ""):
            self.shelf.unload_idle(0)
            refusal = Unavailable("The models ran out of memory, and were unloaded. Try again in a moment.")
        elif isinstance(error, Refused):
            # A copy, since the original's traceback would keep the model in memory.
            refusal = Refused(str(error), field=error.field)
        else:
            logger.error("The model in %s failed.", batch[0].folder, exc_info=error)
            refusal = Refused("The model met an unexpected error. The server's log has the details.")
        for request in batch:
            request.results.set_exception(refusal)
