"""Calls to the model process: one line of JSON each way, over a socket in the data folder."""

import socket
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import orjson
from django.conf import settings

from crowd.hosting.home import Home
from dialoguegraph.chat import Candidate, Prompt, Reply
from dialoguegraph.errors import Refused, Unavailable

# Long enough for the first start of PyTorch and the loading of a large model.
PATIENCE = 120


def answer(folder: Path, prompts: Sequence[Prompt]) -> list[Reply]:
    replies = call(folder, "answer", [asdict(prompt) for prompt in prompts])
    return [Reply(**{**reply, "candidates": [Candidate(**one) for one in reply["candidates"]]}) for reply in replies]


def call(folder: Path, method: str, items: Sequence[Any]) -> list[Any]:
    """A result for each item. With no items, it only loads the model."""
    request = orjson.dumps({"folder": str(folder), "method": method, "items": items})
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(PATIENCE)
            connection.connect(str(Home(settings.HOME).model_socket))
            connection.sendall(request + b"\n")
            with connection.makefile("rb") as stream:
                response = orjson.loads(stream.readline())
    except TimeoutError:
        raise Unavailable("The model took too long to answer. Try again in a moment.") from None
    except (OSError, orjson.JSONDecodeError):
        raise Unavailable("The model process does not answer. It is starting again, so try in a moment.") from None
    if "error" in response:
        raise (Unavailable if response["retry"] else Refused)(response["error"], field=response["field"])
    return response["results"]
