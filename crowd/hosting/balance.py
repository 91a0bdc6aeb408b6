"""Spreading connections over the web processes.

A connection stays with the process that accepted it, and the one that is awake would take a whole crowd. Its people
would then wait several times as long as the others.
"""

import mmap
import time
from collections.abc import Iterable
from typing import Any

from crowd.hosting import threads

# Time for a process with fewer connections to wake. If none does, the connection is accepted all the same.
HEAD_START = 0.005


def shared_counts(processes: int) -> memoryview:
    """A number for each process. Processes forked later see each other's."""
    return memoryview(mmap.mmap(-1, 4 * processes)).cast("i")


class Worker(threads.Worker):
    counts: memoryview
    place: int

    def join(self, counts: memoryview, others: Iterable["Worker"]) -> None:
        self.counts = counts
        self.place = min(set(range(len(counts))) - {other.place for other in others}, default=0)

    def notify(self) -> None:
        # gunicorn calls this each time round its loop.
        super().notify()
        self.counts[self.place] = self.nr_conns

    def accept(self, listener: Any) -> None:
        if self.nr_conns > min(self.counts) + 1:
            time.sleep(HEAD_START)
        super().accept(listener)
