"""Running the whole product until it is told to stop."""

import logging
import math
import os
import signal
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import FrameType

from django.conf import settings
from django.db import connections

from crowd.backups.daily import DailyBackup
from crowd.backups.tables import project_slugs
from crowd.hosting.caddy import CERTIFICATE_SECONDS, Caddy, Site, warn_of_no_certificate
from crowd.hosting.children import Child, end_children
from crowd.hosting.disk import disk_warning
from crowd.hosting.home import Home
from crowd.hosting.listening import is_healthy, listen, local_address
from crowd.hosting.locks import locked
from crowd.hosting.services import using_broker
from crowd.storage.secret import pass_on_key
from dialoguegraph.errors import Refused

logger = logging.getLogger(__name__)

WEB, WORKER, MODELS = "web server", "job worker", "model process"
MODEL_OPTIONS = {"MODEL_MEMORY_GB": "--memory-gb", "MODEL_DEVICE": "--device", "MODEL_THREADS": "--threads"}
WARNING_SECONDS = 600
Links = list[tuple[str, str]]


def serve(
    host: str, port: int, https: bool, make_links: Callable[[], Links], announce: Callable[[Links], None]
) -> None:
    """Serve until interrupted. Links are made once the address is known, and announced once they work."""
    home = Home(settings.HOME)
    site, caddy = Site.at(settings.PUBLIC_URL) if https else None, Caddy()
    _interrupt_once()
    with suppress(KeyboardInterrupt), serving_alone(home), listen(host, port) as listener, using_broker():
        _adopt_address(home, listener)
        if site:
            caddy.configure(site, local_address(listener))
        pass_on_key()
        links = make_links()
        backup = DailyBackup()
        if not project_slugs():
            backup.postpone()
        connections.close_all()
        descriptor = listener.fileno()
        gunicorn = ("gunicorn", "--config=python:crowd.hosting.gunicorn", f"--bind=fd://{descriptor}")
        web, models = Child(WEB, gunicorn, (descriptor,)), model_process(home)
        children = [web, models, Child(WORKER, ("crowd", "worker")), *([caddy] if site else [])]
        try:
            for child in children:
                child.start()
            _wait_for(web, lambda: is_healthy(listener))
            _wait_for(models, home.model_socket.exists)
            if site and not _wait_for(caddy, site.has_certificate, CERTIFICATE_SECONDS):
                warn_of_no_certificate(site)
            announce(links)
            _keep_alive([*children, backup])
        finally:
            end_children([*children, backup])


def model_process(home: Home) -> Child:
    options = [f"{option}={value}" for name, option in MODEL_OPTIONS.items() if (value := os.environ.get(name))]
    return Child(MODELS, ("training.serving", str(home.model_socket), *options))


def _wait_for(child: Child, is_ready: Callable[[], bool], seconds: float = math.inf) -> bool:
    deadline = time.monotonic() + seconds
    while not is_ready():
        if child.has_died():
            raise Refused(f"The {child.name} did not start. Its own message is above.")
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def _interrupt_once() -> None:
    """An impatient second Ctrl-C must not cut the stopping short."""
    stops = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        stops.append(signal.SIGHUP)

    def interrupt(number: int, frame: FrameType | None) -> None:
        for stop in stops:
            signal.signal(stop, lambda *_: None)
        raise KeyboardInterrupt

    for stop in stops:
        signal.signal(stop, interrupt)


@contextmanager
def serving_alone(home: Home) -> Iterator[None]:
    home.prepare()
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(home.state / "serve.lock", wait=False))
        except BlockingIOError:
            raise Refused(
                f"{home.path} is already being served at {home.address()}. "
                "Stop that first, or set DIALOGUEGRAPH_HOME to another folder."
            ) from None
        end_children([Child(WEB), Child(WORKER), Child(MODELS), Caddy(), DailyBackup()])
        home.model_socket.unlink(missing_ok=True)
        yield


def _adopt_address(home: Home, listener: socket.socket) -> None:
    """Without PUBLIC_URL, this process and all later ones make their links for the port that is really served."""
    home.record_address(f"http://{local_address(listener)}")
    if not os.environ.get("PUBLIC_URL"):
        settings.PUBLIC_URL = home.address()
        if listener.getsockname()[0] in ("0.0.0.0", "::"):
            logger.warning("Other machines are let in only at the address in PUBLIC_URL, which is not set.")


def _keep_alive(children: list[Child]) -> None:
    servers = [server for server in (settings.EMBEDDED_DATABASE, settings.EMBEDDED_BROKER) if server]
    next_warning = 0.0
    while True:
        time.sleep(1)
        try:
            if time.monotonic() >= next_warning and (warning := disk_warning()):
                logger.warning("%s", warning)
                next_warning = time.monotonic() + WARNING_SECONDS
            for server in servers:
                if not server.is_listening():
                    logger.warning("The %s does not answer. Starting it again.", server.name)
                    server.revive()
            for child in children:
                child.revive()
        except (Refused, OSError) as error:
            # As on a full disk, which someone may yet clear.
            logger.error("%s", error)
            time.sleep(5)
