"""Asking an outside OpenAI-compatible endpoint. What it says of a failure may quote the key, so is never passed on."""

from collections.abc import Sequence
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

import orjson

from crowd.chat.keys import key_of
from crowd.chat.models import Endpoint
from crowd.hosting.threads import standing_aside
from dialoguegraph.chat import Prompt, Reply
from dialoguegraph.errors import Refused, Unavailable

PATIENCE = 60
MOST_BYTES = 2**20
# Below 500, the only statuses after which the same request may succeed.
PASSING = (408, 429)
CAUSES = {
    401: "did not accept the key",
    403: "did not accept the key",
    404: "has no such address or model",
    429: "is busy, or its quota is spent",
}


class NoRedirects(HTTPRedirectHandler):
    """The key and the dialogue go to the address that the owner gave, and nowhere else."""

    def redirect_request(self, *args: Any, **kwargs: Any) -> None:
        return None


def answer(endpoint: Endpoint, prompts: Sequence[Prompt]) -> list[Reply]:
    with standing_aside():
        return [_complete(endpoint, prompt) for prompt in prompts]


def _complete(endpoint: Endpoint, prompt: Prompt) -> Reply:
    headers = {"Content-Type": "application/json", "User-Agent": "DialogueGraph"}
    if key := key_of(endpoint):
        headers["Authorization"] = f"Bearer {key}"
    request = Request(f"{endpoint.url}/chat/completions", orjson.dumps(_body(endpoint, prompt)), headers)
    failure: type[Refused] = Unavailable
    try:
        with build_opener(NoRedirects).open(request, timeout=PATIENCE) as response:
            if reply := _read_reply(response.read(MOST_BYTES)):
                return reply
        cause = "did not answer with a chat completion that holds text"
    except HTTPError as error:
        error.close()
        if error.code < 500 and error.code not in PASSING:
            failure = Refused
        cause = f"{CAUSES.get(error.code, 'did not take the request')} (HTTP {error.code})"
    except (OSError, HTTPException, ValueError):
        cause = "could not be reached, or did not answer in time"
    raise failure(f"The outside endpoint {endpoint.name} {cause}.")


def _body(endpoint: Endpoint, prompt: Prompt) -> dict[str, Any]:
    """Only what every such API takes. Roles are counted back from the last turn, which is the user's."""
    messages = [{"role": "system", "content": endpoint.instructions}] if endpoint.instructions else []
    for back, turn in enumerate(prompt.turns, start=1 - len(prompt.turns)):
        messages.append({"role": "assistant" if back % 2 else "user", "content": turn})
    limit = {"max_tokens": prompt.max_tokens} if prompt.max_tokens else {}
    return {"model": endpoint.model, "messages": messages, **limit}


def _read_reply(content: bytes) -> Reply | None:
    try:
        completion = orjson.loads(content)
    except orjson.JSONDecodeError:
        return None
    match completion:
        case {"choices": [{"message": {"content": str(text)}} as choice, *_]} if text.strip():
            return Reply(text.strip(), cut=choice.get("finish_reason") == "length")
    return None
