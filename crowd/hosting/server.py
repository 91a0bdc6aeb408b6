"""The life of an embedded server: started by the first process that needs it, stopped by the last."""

import contextlib
import os
import pwd
import signal
import socket
import subprocess
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

import psutil

from crowd.hosting.home import Home, is_root
from crowd.hosting.locks import locked
from crowd.hosting.processes import end_processes, find_processes
from crowd.hosting.programs import find_program
from dialoguegraph.errors import Refused

# Root hands its servers to the first of these that exists.
ACCOUNTS = ("dialoguegraph", "postgres", "nobody")
LOG_BYTES = 10_000_000
STOP_SECONDS = 120


class Server(ABC):
    """A server with a private folder in the data folder. It listens only on a socket in there."""

    name: str
    program: str
    socket_name: str

    def __init__(self, home: Home) -> None:
        self.home = home
        self.folder = home.path / self.name
        self.socket = home.short_path / self.name / self.socket_name
        self.log = home.state / f"{self.name}.log"
        # In the command line of each of its processes. In a container, root may see no more of them than that.
        self.tag = f"dialoguegraph-{home.fingerprint}"

    @abstractmethod
    def launch(self) -> subprocess.Popen[bytes]:
        """Start the program. No other copy of it is running."""

    def is_ready(self) -> bool:
        return self.is_listening()

    def is_listening(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self.socket)) == 0

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Keep the server up for this block, and stop it afterwards unless another process is using it."""
        self.home.prepare()
        users = self.home.state / f"{self.name}.users"
        try:
            with locked(users, shared=True):
                self.revive()
                yield
        finally:
            # Newcomers wait at `users` until the server has stopped, and then start it again.
            with self._in_control(), contextlib.suppress(BlockingIOError), locked(users, wait=False):
                self._end(signal.SIGINT, STOP_SECONDS)

    def revive(self) -> None:
        """Start the server if it is down, and wait until it answers."""
        self.home.prepare()
        process, pause = None, 0.005
        with self._in_control():
            while not self.is_ready():
                if process is None and not self.is_listening():
                    self._end(signal.SIGKILL, 0)
                    process = self.launch()
                    threading.Thread(target=process.wait, daemon=True).start()
                elif process is not None and process.returncode is not None:
                    raise self.failure()
                time.sleep(pause)
                pause = min(1.2 * pause, 0.5)

    def spawn(self, program: str, *arguments: str, folder: Path) -> subprocess.Popen[bytes]:
        """Run a program in `folder`, never as root, and out of reach of the terminal's Ctrl-C."""
        folder.mkdir(0o700, exist_ok=True)
        folder.chmod(0o700)
        account = _hand_over(folder) if is_root() else None
        with self.log.open("wb" if self.log.exists() and self.log.stat().st_size > LOG_BYTES else "ab") as log:
            return subprocess.Popen(
                [find_program(program), *arguments],
                cwd=folder,
                env={"PATH": os.defpath, "LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                user=account and account.pw_uid,
                group=account and account.pw_gid,
                extra_groups=[] if account else None,
            )

    def processes(self) -> list[psutil.Process]:
        return find_processes(lambda process: process.name() == self.program and self.tag in str(process.cmdline()))

    def failure(self) -> Refused:
        last_lines = "\n".join(self.log.read_text(errors="replace").splitlines()[-5:])
        return Refused(f"The embedded {self.name} did not start. {self.log} ends with:\n{last_lines}")

    def _in_control(self) -> contextlib.AbstractContextManager[None]:
        return locked(self.home.state / f"{self.name}.lock")

    def _end(self, how: signal.Signals, patience: float) -> None:
        end_processes(self.processes(), how, patience)


def seen_from_inside(folder: Path) -> str:
    """The path by which a program spawned in `folder` can open it."""
    # Root's data folder may lie below one that is closed to the server's account. Linux offers a way that
    # does not lead through it, so nobody's permissions need to change.
    return "/proc/self/cwd" if is_root() and sys.platform == "linux" else str(folder)


def _hand_over(folder: Path) -> pwd.struct_passwd:
    known = {account.pw_name: account for account in pwd.getpwall()}
    account = next((known[name] for name in ACCOUNTS if name in known), None)
    if account is None:
        raise Refused("PostgreSQL does not run as root. Add a system account named dialoguegraph for it.")
    if folder.stat().st_uid != account.pw_uid:
        # The folder itself goes last, so that an interrupted handover is taken up again.
        for path in [*folder.rglob("*"), folder]:
            os.lchown(path, account.pw_uid, account.pw_gid)
    return account
