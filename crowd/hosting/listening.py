"""The web server's socket. `serve` holds it, so that requests wait instead of failing while gunicorn restarts."""

import errno
import http.client
import socket

from dialoguegraph.errors import Refused

LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def listen(host: str, port: int, remedy: str = "choose one with --port") -> socket.socket:
    if not 0 <= port < 2**16:
        raise Refused(f"A port is a number from 0 to 65535, not {port}.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Refused(f"Port {port} is in use by another program. Stop that, or {remedy}.") from error
        if error.errno == errno.EACCES:
            raise Refused(
                f"Port {port} needs a privilege that this user lacks. The service that the command systemd_unit prints "
                "has it. Or let all users open such ports: sudo sysctl net.ipv4.ip_unprivileged_port_start=80"
            ) from error
        raise Refused(f"Cannot listen on {host}, port {port}: {error.strerror}") from error


def local_address(listener: socket.socket) -> str:
    """The host and port at which this machine reaches the socket."""
    host, port = listener.getsockname()[:2]
    host = LOOPBACK_OF.get(host, host)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def is_healthy(listener: socket.socket) -> bool:
    connection = http.client.HTTPConnection(local_address(listener), timeout=1)
    try:
        connection.request("GET", "/healthz", headers={"Host": "localhost"})
        return connection.getresponse().status == 200
    except (OSError, http.client.HTTPException):
        return False
    finally:
        connection.close()
