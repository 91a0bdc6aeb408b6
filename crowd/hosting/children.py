"""A process that `serve` keeps alive."""

import logging
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass

from django.conf import settings

from crowd.hosting.processes import end_processes, find_processes

logger = logging.getLogger(__name__)

# Descendants inherit this variable, which gives them away even after their parent was killed.
MARK = "DIALOGUEGRAPH_SERVING"
STOP_SECONDS = 15
LONGEST_PAUSE = 30


@dataclass
class Child:
    name: str
    # What follows `python -m`.
    command: tuple[str, ...] = ()
    descriptors: tuple[int, ...] = ()
    process: subprocess.Popen[bytes] | None = None
    started_at: float = 0
    pause: float = 0

    @property
    def mark(self) -> str:
        return f"{self.name} of {settings.HOME}"

    def arguments(self) -> list[str]:
        return [sys.executable, "-P", "-m", *self.command]

    def variables(self) -> dict[str, str]:
        return {
            "DIALOGUEGRAPH_HOME": str(settings.HOME),
            "PYTHONPATH": os.pathsep.join(filter(None, [str(settings.PACKAGE.parent), os.environ.get("PYTHONPATH")])),
        }

    def start(self) -> None:
        # SPT_NOENV stops setproctitle, where installed, from overwriting the mark.
        environment = {**os.environ, **self.variables(), MARK: self.mark, "SPT_NOENV": "1"}
        self.started_at = time.monotonic()
        self.process = subprocess.Popen(
            self.arguments(),
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=self.descriptors,
            # Ctrl-C reaches only `serve`, which stops things in order. They share its session, as Linux weighs the low
            # priority of jobs, backups and models only against processes of the same one.
            process_group=0,
        )

    def has_died(self) -> bool:
        return self.process is not None and self.process.poll() is not None

    def revive(self) -> None:
        """Start it again if it died, pausing ever longer while it keeps dying young."""
        age = time.monotonic() - self.started_at
        if self.has_died() and age >= self.pause:
            logger.warning("The %s stopped. Starting it again.", self.name)
            self.pause = 0 if age > 2 * LONGEST_PAUSE else min(2 * self.pause + 1, LONGEST_PAUSE)
            end_children([self], patience=3)
            self.start()


def end_children(children: list[Child], patience: float = STOP_SECONDS) -> None:
    """End these and all that they started, including what an earlier, killed `serve` left behind."""
    marks = {child.mark for child in children}
    # A second round catches whatever was forked while the first one was being ended.
    while marked := find_processes(lambda process: process.environ().get(MARK) in marks):
        end_processes(marked, signal.SIGTERM, patience)
    for child in children:
        if child.process:
            child.process.kill()
            child.process.wait()
