"""Calls to the model process: one line of JSON each way, over a socket in the data folder."""

import socket
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson
from django.conf import settings

from crowd.hosting.home import Home
from crowd.hosting.threads import standing_aside
from crowd.storage.files import fetch
from dialoguegraph.chat import Candidate, Prompt, Reply
from dialoguegraph.errors import Refused, Unavailable

# Long enough for the first start of PyTorch and the loading of a large model.
PATIENCE = 120
# A long list goes in parts, so that people who are chatting get their turns in between.
PROMPTS_A_CALL = 16
# No model's window reaches further back.
MOST_TURNS, MOST_CHARACTERS = 200, 10_000


def answer(folder: Path, prompts: Sequence[Prompt]) -> list[Reply]:
    prompts = [replace(prompt, turns=_latest(prompt.turns)) for prompt in prompts]
    parts = [prompts[start : start + PROMPTS_A_CALL] for start in range(0, len(prompts), PROMPTS_A_CALL)]
    replies = [reply for part in parts for reply in call(folder, "answer", part)]
    return [Reply(**{**reply, "candidates": [Candidate(**one) for one in reply["candidates"]]}) for reply in replies]


def call(folder: Path, method: str, items: Sequence[Any]) -> list[Any]:
    """A result for each item. With no items, it only loads the model."""
    request = orjson.dumps({"folder": str(folder), "method": method, "items": items}, option=orjson.OPT_APPEND_NEWLINE)
    try:
        with standing_aside(), socket.socket(socket.AF_UNIX) as connection:
            fetch(folder)
            connection.settimeout(PATIENCE)
            connection.connect(str(Home(settings.HOME).model_socket))
            connection.sendall(request)
            with connection.makefile("rb") as stream:
                response = orjson.loads(stream.readline())
    except TimeoutError:
        raise Unavailable("The model took too long to answer. Try again in a moment.") from None
    except (OSError, orjson.JSONDecodeError):
        raise Unavailable("The model process has stopped. While serve runs, it is back in a moment.") from None
    if "error" in response:
        raise (Unavailable if response["retry"] else Refused)(response["error"], field=response["field"])
    return response["results"]


def _latest(turns: Sequence[str]) -> list[str]:
    """A huge turn loses its middle, which leaves it to the model which end to read."""
    half = MOST_CHARACTERS // 2
    return [turn if len(turn) <= MOST_CHARACTERS else turn[:half] + turn[-half:] for turn in turns[-MOST_TURNS:]]
