"""Loaded by every Python process that has this folder on its path: it may call one mock, and start only errands.

Anything else is refused before it happens, and noted in the file FENCE_LOG.
"""

import os
import sys

MOCK = ("127.0.0.1", int(os.environ["FENCE_PORT"]))


def is_allowed(event: str, arguments: tuple) -> bool:
    match event:
        case "socket.connect" | "socket.sendto" | "socket.sendmsg":
            address = arguments[1]
            own_socket = isinstance(address, str) and address.startswith(os.environ["DIALOGUEGRAPH_HOME"])
            return address in (None, MOCK) or own_socket
        case "socket.getaddrinfo":
            return arguments[:2] == MOCK
        case "socket.gethostbyname" | "socket.gethostbyaddr" | "os.system":
            return False
        case "subprocess.Popen":
            return list(arguments[1][1:3]) == ["-m", "crowd.errands"]
    return True


def guard(event: str, arguments: tuple) -> None:
    if not is_allowed(event, arguments):
        with open(os.environ["FENCE_LOG"], "a") as log:
            print(event, ascii(arguments[:2]), file=log)
        raise PermissionError(f"{event} is fenced off")


sys.addaudithook(guard)
