"""A throwaway installation, driven from outside as a user would. Tests and benchmarks both use it.

with throwaway_installation() as installation:
    installation.run("create_project", "chat")
    url = installation.serve()
    writers = installation.json("invite", "chat", "--role", "A")
    installation.set_up_django()  # from here on, this process can import the models
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

MANAGE = Path(__file__).resolve().parent.parent / "manage.py"
VARIABLES = ("DATABASE_URL", "BROKER_URL", "PUBLIC_URL", "SECRET_KEY", "BACKUP_DAYS", "LOG_FORMAT", "LOG_LEVEL")
VARIABLES += ("STORAGE_URL", "LOCAL_COPIES_GB")
PATIENCE = 180


class Installation:
    def __init__(self, folder: Path, cleanup: ExitStack, variables: dict[str, str]) -> None:
        self.folder = folder
        inherited = {name: value for name, value in os.environ.items() if name not in VARIABLES}
        self.environment = {**inherited, "DIALOGUEGRAPH_HOME": str(folder / "home"), **variables}
        self.home = Path(self.environment["DIALOGUEGRAPH_HOME"])
        self.server: subprocess.Popen[bytes] | None = None
        self.url = ""
        # Who may sign in where, as `serve` or `demo` printed it.
        self.links: list[tuple[str, str]] = []
        self._cleanup = cleanup

    def command(self, *arguments: object) -> list[str]:
        return [sys.executable, str(MANAGE), *map(str, arguments)]

    def run(self, *arguments: object, input: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
        command = self.command(*arguments)
        result = subprocess.run(command, env=self.environment, input=input, capture_output=True, text=True)
        if check and result.returncode:
            raise RuntimeError(f"{' '.join(command[2:])} exited with {result.returncode}:\n{result.stderr}")
        return result

    def json(self, *arguments: object, input: str = "") -> Any:
        return json.loads(self.run(*arguments, "--json", input=input).stdout)

    def python(self, code: str) -> str:
        """Run code with Django set up against this installation, and return what it prints."""
        return self.run("shell", "--no-imports", "-c", code).stdout

    def serve(self, command: str = "serve", port: int = 0, options: tuple[str, ...] = ()) -> str:
        """Start `serve` or `demo`, on a free port by default, and return its address once it is ready."""
        output = self.folder / "serve.out"
        with output.open("w") as stdout, (self.folder / "serve.log").open("a") as stderr:
            arguments = self.command(command, "--port", port, "--json", *options)
            self.server = subprocess.Popen(arguments, env=self.environment, stdout=stdout, stderr=stderr)
        deadline = time.monotonic() + PATIENCE
        while not output.read_text().endswith("\n"):
            if self.server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command} did not start:\n{self.log}")
            time.sleep(0.05)
        self.url = (self.home / "state" / "address").read_text()
        self.links = [(link["who"], link["url"]) for link in json.loads(output.read_text())["links"]]
        return self.url

    @property
    def log(self) -> str:
        return (self.folder / "serve.log").read_text()

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int | None:
        """Signal the server, if there is one, and return its exit status."""
        if self.server is None:
            return None
        self.server.send_signal(how)
        return self.server.wait(PATIENCE)

    def set_up_django(self) -> None:
        """Point this process's Django at the installation. That works once, so not under pytest."""
        import django
        from django.conf import settings

        if settings.configured:
            raise RuntimeError("Django is already set up for another database. Use Installation.python.")
        for name in VARIABLES:
            os.environ.pop(name, None)
        os.environ.update(self.environment, DJANGO_SETTINGS_MODULE="crowd.settings")
        django.setup()

        from crowd.hosting.services import using_database

        self._cleanup.enter_context(using_database())


@contextmanager
def installation_in(folder: Path, **variables: str) -> Iterator[Installation]:
    """The installation in this folder, with these environment variables. Afterwards it is stopped."""
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o711)
    with ExitStack() as cleanup:
        installation = Installation(folder.resolve(), cleanup, variables)
        try:
            yield installation
        finally:
            installation.stop()


@contextmanager
def throwaway_installation(**variables: str) -> Iterator[Installation]:
    """An empty installation, which is deleted afterwards."""
    with (
        tempfile.TemporaryDirectory(prefix="dialoguegraph-") as folder,
        installation_in(Path(folder), **variables) as installation,
    ):
        yield installation
