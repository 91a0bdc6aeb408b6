"""Asking an outside OpenAI-compatible endpoint."""

from collections.abc import Sequence
from http.client import HTTPException
from urllib.request import Request, urlopen

import orjson

from crowd.chat.models import Endpoint
from dialoguegraph.chat import Prompt, Reply
from dialoguegraph.errors import Unavailable


def answer(endpoint: Endpoint, prompts: Sequence[Prompt]) -> list[Reply]:
    return [_complete(endpoint, prompt) for prompt in prompts]


def _complete(endpoint: Endpoint, prompt: Prompt) -> Reply:
    last = len(prompt.turns) - 1
    messages = [
        {"role": "assistant" if (last - number) % 2 else "user", "content": turn}
        for number, turn in enumerate(prompt.turns)
    ]
    body = orjson.dumps({"model": endpoint.model, "messages": messages})
    request = Request(f"{endpoint.url}/chat/completions", body, {"Content-Type": "application/json"})
    request.add_unredirected_header("Authorization", f"Bearer {endpoint.key}")
    try:
        with urlopen(request, timeout=60) as response:
            return Reply(orjson.loads(response.read())["choices"][0]["message"]["content"].strip())
    except (OSError, HTTPException, ValueError, LookupError, TypeError, AttributeError):
        raise Unavailable("The outside model did not answer.") from None
