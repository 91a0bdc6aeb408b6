"""The embedded Valkey, which carries Celery's messages."""

import subprocess

from crowd.hosting.server import Server, seen_from_inside


class Valkey(Server):
    name = "broker"
    program = "valkey-server"
    socket_name = "valkey.sock"

    @property
    def url(self) -> str:
        return f"redis+socket://{self.socket}"

    def launch(self) -> subprocess.Popen[bytes]:
        # It saves nothing: a job's row in the database is the truth, and a forgotten job is sent again.
        options = ["--port", "0", "--unixsocket", self.socket_name, "--unixsocketperm", "700", "--save", ""]
        options += ["--dir", seen_from_inside(self.folder), "--set-proc-title", "no", "--syslog-ident", self.tag]
        return self.spawn(self.program, *options, folder=self.folder)
