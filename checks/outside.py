"""Servers that stand for those of a hosting provider. They listen on 127.0.0.1 and ask for passwords."""

import os
import secrets
import socket
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg2

from checks.verdicts import wait_until
from crowd.hosting.home import Home
from crowd.hosting.postgres import PORT, Postgres
from crowd.hosting.programs import Programs, find_program
from crowd.hosting.valkey import Valkey

RCLONE = Programs("rclone", ("rclone",))
BUCKET = "dialogues"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class S3Server:
    """`rclone serve s3`, with one bucket. Its files are plain files below `bucket`."""

    def __init__(self, folder: Path) -> None:
        self.bucket, self.port, self.secret = folder / "buckets" / BUCKET, free_port(), secrets.token_hex(8)
        self.bucket.mkdir(parents=True)
        self.log = folder / "rclone.log"

    def url(self, folder: str = "") -> str:
        return f"s3+http://tester:{self.secret}@127.0.0.1:{self.port}/{BUCKET}/{folder}"

    def files(self, folder: str) -> list[Path]:
        return sorted(path for path in (self.bucket / folder).rglob("*") if path.is_file())

    def start(self) -> None:
        options = [f"--addr=127.0.0.1:{self.port}", f"--auth-key=tester,{self.secret}", f"--config={os.devnull}"]
        command = [find_program("rclone", RCLONE), "serve", "s3", *options, self.bucket.parent]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env={"HOME": str(self.log.parent)})
        wait_until("the S3 server listens", self.is_listening, 30)

    def is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    @contextmanager
    def running(self) -> Iterator["S3Server"]:
        try:
            self.start()
            yield self
        finally:
            self.stop()


class OutsidePostgres(Postgres):
    def __init__(self, home: Home) -> None:
        self.port = free_port()
        self.socket_name = f".s.PGSQL.{self.port}"
        super().__init__(home, durable=False)

    @property
    def url(self) -> str:
        return super().url.replace(f"port={PORT}", f"port={self.port}")

    def spawn(self, program: str, *arguments: str, folder: Path) -> subprocess.Popen[bytes]:
        listening = ["--listen_addresses=127.0.0.1", f"--port={self.port}"]
        more = ["--auth-host=scram-sha-256"] if program == "initdb" else listening
        return super().spawn(program, *arguments, *more, folder=folder)

    def new_database(self, name: str) -> str:
        """Its DATABASE_URL, for an owner who is no superuser."""
        password = secrets.token_hex(8)
        with closing(psycopg2.connect(self.url)) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"CREATE ROLE {name} LOGIN PASSWORD '{password}'")
            connection.cursor().execute(f"CREATE DATABASE {name} OWNER {name}")
        return f"postgres://{name}:{password}@127.0.0.1:{self.port}/{name}"


class OutsideValkey(Valkey):
    def __init__(self, home: Home) -> None:
        super().__init__(home)
        self.port, self.password = free_port(), secrets.token_hex(8)

    @property
    def url(self) -> str:
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def spawn(self, program: str, *arguments: str, folder: Path) -> subprocess.Popen[bytes]:
        more = ["--bind", "127.0.0.1", "--port", str(self.port), "--requirepass", self.password]
        return super().spawn(program, *arguments, *more, folder=folder)
