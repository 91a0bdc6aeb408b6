"""The embedded PostgreSQL."""

import re
import shutil
import subprocess

import psycopg2

from crowd.hosting.home import Home
from crowd.hosting.server import Server, seen_from_inside
from dialoguegraph.errors import Refused

USER = "dialoguegraph"
DATABASE = "postgres"
PORT = 5432
# Anything but what the server says while it starts, recovers or stops.
LASTING_REFUSAL = re.compile(r"FATAL:  (?!the database system is|terminating connection)")

# Whoever can open the socket may connect: its folder is what keeps other users out.
CREATION = [
    f"--username={USER}",
    "--auth-local=trust",
    "--auth-host=reject",
    "--encoding=UTF8",
    "--locale=C",
    "--locale-provider=builtin",
    "--builtin-locale=C.UTF-8",
    "--no-instructions",
]
SETTINGS = {
    "listen_addresses": "",
    "port": PORT,
    "unix_socket_directories": ".",
    "unix_socket_permissions": "0700",
    "timezone": "UTC",
    # Every web thread keeps a connection, beside commands and jobs.
    "max_connections": 200,
    "shared_buffers": "256MB",
    "work_mem": "32MB",
    "maintenance_work_mem": "256MB",
    # /dev/shm is tiny in containers, and systemd empties it when the user logs out.
    "dynamic_shared_memory_type": "mmap",
    "min_dynamic_shared_memory": "64MB",
    "random_page_cost": 1.1,
    # Compiling a query takes longer than running any of ours.
    "jit": "off",
    # Slots are a queue: dead rows at its head slow every claim until they are vacuumed, however large the table.
    "autovacuum_naptime": "5s",
    "autovacuum_vacuum_scale_factor": 0.02,
    "autovacuum_vacuum_max_threshold": 5000,
    "autovacuum_vacuum_cost_limit": 2000,
    # An import of millions of rows should not set off one checkpoint after another.
    "max_wal_size": "2GB",
    "wal_compression": "lz4",
    # A statement holds what people wrote.
    "log_min_error_statement": "panic",
    "log_checkpoints": "off",
}


class Postgres(Server):
    name = "database"
    program = "postgres"
    socket_name = f".s.PGSQL.{PORT}"

    def __init__(self, home: Home, *, durable: bool = True) -> None:
        """Only throwaway data should do without `durable`."""
        super().__init__(home)
        self.durable = durable

    @property
    def url(self) -> str:
        return f"postgres://{USER}@/{DATABASE}?host={self.socket.parent}&port={PORT}"

    def is_ready(self) -> bool:
        try:
            psycopg2.connect(self.url).close()
        except psycopg2.OperationalError as error:
            if LASTING_REFUSAL.search(str(error)):
                raise Refused(f"The embedded database refuses connections: {error}") from error
            return False
        return True

    def launch(self) -> subprocess.Popen[bytes]:
        if not self.folder.exists():
            self._create()
        # After a crash or a reboot, these may name a process id that something else now has.
        for stale in ("postmaster.pid", f"{self.socket_name}.lock"):
            (self.folder / stale).unlink(missing_ok=True)
        settings = {**SETTINGS, "cluster_name": self.tag, "fsync": "on" if self.durable else "off"}
        options = [f"--{name}={value}" for name, value in settings.items()]
        return self.spawn(self.program, "-D", seen_from_inside(self.folder), *options, folder=self.folder)

    def _create(self) -> None:
        # Built aside, so that an interrupted first start leaves no half-made database.
        draft = self.folder.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        options = CREATION if self.durable else [*CREATION, "--no-sync"]
        process = self.spawn("initdb", "-D", seen_from_inside(draft), *options, folder=draft)
        try:
            if process.wait():
                raise self.failure()
        finally:
            process.terminate()
            process.wait()
        draft.rename(self.folder)
