"""OpenAI's chat completions: reading a request, and writing the reply whole or as a stream."""

import re
import secrets
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import orjson
from rest_framework import serializers

from crowd.graph.text import check_text
from dialoguegraph.chat import Prompt, Reply
from dialoguegraph.errors import Refused

MOST_CHOICES = 16
MOST_STOPS = 4
SPEAKERS = ("user", "assistant")
# These models learnt from dialogues alone, so instructions would only be taken for something that was said.
INSTRUCTORS = ("system", "developer")
OPTIONAL: dict[str, Any] = {"default": None, "allow_null": True}


class StreamOptions(serializers.Serializer):
    include_usage = serializers.BooleanField(**OPTIONAL)


class CompletionRequest(serializers.Serializer):
    """Clients send many more fields, such as `temperature`. They are let through and have no effect."""

    model = serializers.CharField(max_length=200)
    messages = serializers.ListField(allow_empty=False)
    max_tokens = serializers.IntegerField(min_value=1, max_value=2**63 - 1, **OPTIONAL)
    max_completion_tokens = serializers.IntegerField(min_value=1, max_value=2**63 - 1, **OPTIONAL)
    n = serializers.IntegerField(min_value=1, max_value=MOST_CHOICES, **OPTIONAL)
    seed = serializers.IntegerField(**OPTIONAL)
    stop = serializers.JSONField(**OPTIONAL)
    stream = serializers.BooleanField(**OPTIONAL)
    stream_options = StreamOptions(**OPTIONAL)
    act = serializers.CharField(max_length=200, **OPTIONAL)

    def validate_stop(self, stop: Any) -> list[str]:
        stops = [] if stop is None else stop if isinstance(stop, list) else [stop]
        if len(stops) > MOST_STOPS or not all(isinstance(each, str) for each in stops):
            raise serializers.ValidationError(f"Give a string, or a list of at most {MOST_STOPS}.")
        return [each for each in stops if each]


def prompts_of(request: dict[str, Any]) -> list[Prompt]:
    """A prompt for each choice that is asked for."""
    said = [(role, text) for role, text in map(_read_message, request["messages"]) if role in SPEAKERS and text]
    # The models expect speakers to alternate, so messages in a row from one side are one turn.
    turns = [" ".join(text for _role, text in row) for _role, row in groupby(said, lambda message: message[0])]
    if not turns:
        raise Refused("Give at least one user or assistant message with text.", field="messages")
    limit, seed = request["max_completion_tokens"] or request["max_tokens"], request["seed"] or 0
    seeds = [(seed + choice) % 2**63 for choice in range(request["n"] or 1)]
    return [Prompt(turns, act=request["act"], max_tokens=limit, seed=each) for each in seeds]


def _read_message(message: Any) -> tuple[str, str]:
    if not isinstance(message, dict) or message.get("role") not in (*SPEAKERS, *INSTRUCTORS):
        raise Refused("Each message needs a role: user, assistant, system or developer.", field="messages")
    content = message.get("content")
    text = " ".join(map(_read_part, content)) if isinstance(content, list) else content
    if not isinstance(text, str):
        raise Refused("A message's content must be a string or a list of text parts.", field="messages")
    return message["role"], check_text(text, "messages").strip()


def _read_part(part: Any) -> str:
    match part:
        case {"type": "text", "text": str(text)}:
            return text
    raise Refused("These models read only parts of the type text.", field="messages")


def stopped(reply: Reply, stops: Sequence[str]) -> Reply:
    ends = [reply.text.index(stop) for stop in stops if stop in reply.text]
    return replace(reply, text=reply.text[: min(ends)], cut=False) if ends else reply


def completion(model: str, replies: Sequence[Reply]) -> dict[str, Any]:
    choices = [
        {"index": index, "message": {"role": "assistant", "content": reply.text, "refusal": None}, **_ending(reply)}
        for index, reply in enumerate(replies)
    ]
    return {**_heading("chat.completion", model), "choices": choices, "usage": _usage(replies)}


def events(model: str, replies: Sequence[Reply], *, with_usage: bool) -> Iterator[bytes]:
    """The replies word by word. They are complete by now, since a reply is chosen among whole candidates."""
    heading = _heading("chat.completion.chunk", model)

    def event(*choices: dict[str, Any], usage: dict[str, int] | None = None) -> bytes:
        return b"data: %b\n\n" % orjson.dumps(
            {**heading, "choices": choices, **({"usage": usage} if with_usage else {})}
        )

    for index, reply in enumerate(replies):
        words = [{"content": word} for word in re.findall(r"\s*\S+|\s+", reply.text)]
        for delta in [{"role": "assistant", "content": ""}, *words]:
            yield event({"index": index, "delta": delta, "logprobs": None, "finish_reason": None})
        yield event({"index": index, "delta": {}, **_ending(reply)})
    if with_usage:
        yield event(usage=_usage(replies))
    yield b"data: [DONE]\n\n"


def _heading(kind: str, model: str) -> dict[str, Any]:
    return {"id": f"chatcmpl-{secrets.token_hex(12)}", "object": kind, "created": int(time.time()), "model": model}


def _ending(reply: Reply) -> dict[str, Any]:
    why = {"act": reply.act, "switched": reply.switched, "topic_score": reply.topic_score}
    return {"logprobs": None, "finish_reason": "length" if reply.cut else "stop", **why}


def _usage(replies: Sequence[Reply]) -> dict[str, int]:
    read, written = replies[0].prompt_tokens, sum(reply.reply_tokens for reply in replies)
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
