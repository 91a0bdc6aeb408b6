"""The chat API, through OpenAI's own client."""

import httpx
import openai
import pytest
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections

from crowd.accounts.admins import new_api_token, owner
from crowd.accounts.links import invite
from crowd.hosting.home import Home
from crowd.models import Admin, Endpoint
from dialoguegraph.chat import Prompt
from tests.chat.stand_ins import add_model
from tests.factories import api_headers, make_project

HELLO = [{"role": "user", "content": "Hello there, 世界"}]


@pytest.fixture
def connect(project, heard):
    """Makes a client that calls Django in this thread, and so within the test's transaction."""

    def client_with(token):
        http = httpx.Client(transport=httpx.WSGITransport(get_wsgi_application()))
        return openai.OpenAI(base_url="http://localhost/v1", api_key=token, http_client=http, max_retries=0)

    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield client_with
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.fixture
def chat(connect):
    create = connect(new_api_token(owner())).chat.completions.create
    return lambda model="plato", messages=HELLO, **options: create(model=model, messages=messages, **options)


def test_token_reaches_the_generators_of_its_own_projects_alone(connect):
    other, rival = make_project("other"), Admin.objects.create(name="Rival")
    other.admins.add(rival)
    add_model(other, "baseline", "dagm", acts=[])
    Endpoint.objects.create(name="paid", url="http://127.0.0.1:8129/v1", model="any")
    own, rivals = connect(new_api_token(owner())), connect(new_api_token(rival))

    assert [model.id for model in own.models.list()] == ["baseline", "plato", "plato:no-switch", "dagm", "dagm:sl"]
    assert [(model.id, model.owned_by) for model in rivals.models.list()] == [("baseline", "other")]
    assert own.models.retrieve("dagm:sl").owned_by == "talk"
    for name in ("plato", "dagm:sl", "baseline:sl", "outside/paid"):
        with pytest.raises(openai.NotFoundError):
            rivals.chat.completions.create(model=name, messages=HELLO)
        with pytest.raises(openai.NotFoundError):
            rivals.models.retrieve(name)


def test_completion_has_openai_s_shape(chat):
    reply = openai.types.chat.ChatCompletion.model_validate(chat(temperature=0.2).to_dict())
    (choice,) = reply.choices
    assert (reply.model, choice.message.content, choice.finish_reason) == ("plato", "Hello there, 世界", "stop")
    assert reply.usage.to_dict() == {"prompt_tokens": 3, "completion_tokens": 3, "total_tokens": 6}


def test_messages_become_alternating_turns_without_the_instructions(chat, heard):
    parts = [{"type": "text", "text": "One"}, {"type": "text", "text": "two"}]
    roles, contents = ["system", "user", "user", "assistant", "user"], ["Be kind.", parts, "three", "Yes?", "anyway"]
    reply = chat(messages=[{"role": role, "content": text} for role, text in zip(roles, contents, strict=True)])
    assert heard == [Prompt(["One two three", "Yes?", "anyway"])]
    assert (reply.choices[0].switched, reply.choices[0].topic_score) == (True, 0.1)


def test_variants_acts_seeds_and_choices_reach_the_model(chat, heard):
    chat("plato:no-switch")
    reply = chat("dagm:sl", n=2, seed=-1, extra_body={"act": "<b>tell</b>"})
    assert [(prompt.switch, prompt.policy, prompt.seed) for prompt in heard] == [
        (False, "rl", 0),
        (True, "sl", 2**63 - 1),
        (True, "sl", 0),
    ]
    assert [(choice.index, choice.act) for choice in reply.choices] == [(0, "<b>tell</b>"), (1, "<b>tell</b>")]


@pytest.mark.parametrize(
    ("options", "ending"),
    [
        ({"max_tokens": 1}, ("Hello", "length")),
        ({"max_completion_tokens": 2}, ("Hello there,", "length")),
        ({"stop": ["世", ","]}, ("Hello there", "stop")),
        ({"stop": " ", "max_tokens": 2}, ("Hello", "stop")),
    ],
)
def test_reply_ends_where_it_is_told_to(chat, options, ending):
    (choice,) = chat(**options).choices
    assert (choice.message.content, choice.finish_reason) == ending


def test_long_input_is_cut_from_the_start(chat, heard):
    earlier = [{"role": ["user", "assistant"][turn % 2], "content": str(turn)} for turn in range(1000)]
    chat(messages=[*earlier, {"role": "user", "content": "early" + " on" * 100_000 + " late"}])
    (turns,) = [prompt.turns for prompt in heard]
    assert (len(turns), turns[-2], len(turns[-1])) == (200, "999", 10_000)
    assert (turns[-1][:5], turns[-1][-4:]) == ("early", "late")


def test_stream_adds_up_to_the_reply(chat, client):
    messages = [{"role": "user", "content": "a\n\ndata: b\u2028c"}]
    *chunks, last = chat(messages=messages, stream=True, stream_options={"include_usage": True})
    deltas = [(each.choices[0].delta.role, each.choices[0].delta.content) for each in chunks]
    assert deltas == [("assistant", ""), *[(None, word) for word in ("a", "\n\ndata:", " b", "\u2028c", None)]]
    assert [each.choices[0].finish_reason for each in chunks] == [None] * 5 + ["stop"]
    assert (last.choices, last.usage.total_tokens, len({each.id for each in [*chunks, last]})) == ([], 4, 1)

    body = {"model": "plato", "messages": HELLO, "stream": True}
    raw = client.post("/v1/chat/completions", body, "application/json", headers=api_headers())
    assert (raw["Content-Type"], list(raw.streaming_content)[-1]) == ("text/event-stream", b"data: [DONE]\n\n")


@pytest.mark.parametrize(
    ("options", "param"),
    [
        ({"messages": []}, "messages"),
        ({"messages": "Hello"}, "messages"),
        ({"messages": ["Hello"]}, "messages"),
        ({"messages": [{"role": "wizard", "content": "Hello"}]}, "messages"),
        ({"messages": [{"role": "system", "content": "Hello"}]}, "messages"),
        ({"messages": [{"role": "user", "content": None}]}, "messages"),
        ({"messages": [{"role": "user", "content": "a\0b"}]}, "messages"),
        ({"messages": [{"role": "user", "content": [{"type": "image_url", "image_url": {}}]}]}, "messages"),
        ({"model": None}, "model"),
        ({"max_tokens": 0}, "max_tokens"),
        ({"n": 17}, "n"),
        ({"stop": [1]}, "stop"),
        ({"stream_options": {"include_usage": "perhaps"}}, "stream_options"),
        ({"extra_body": {"act": "sing"}, "stream": True}, "act"),
    ],
)
def test_bad_body_is_a_400_that_names_the_field(chat, options, param):
    with pytest.raises(openai.BadRequestError) as caught:
        chat(**options)
    assert (caught.value.param, caught.value.type) == (param, "invalid_request_error")


@pytest.mark.parametrize(
    "body", ["{", "[]", "null", '{"model": "plato", "messages": [{"role": "user", "content": "\\ud800"}]}']
)
def test_broken_json_is_a_400_in_openai_s_shape(client, project, body):
    reply = client.post("/v1/chat/completions", body, "application/json", headers=api_headers())
    assert (reply.status_code, reply.json()["error"]["type"]) == (400, "invalid_request_error")


def test_other_errors_are_the_client_s_usual_ones(chat, connect, project, monkeypatch):
    def failure(call):
        with pytest.raises(openai.APIStatusError) as caught:
            call()
        return type(caught.value), caught.value.code

    for token in ("wrong", invite(project, "A")[0].token):
        assert failure(connect(token).models.list) == (openai.AuthenticationError, "invalid_api_key")
    for name in ("absent", "acts", "plato:sl", "plato:"):
        assert failure(lambda name=name: chat(name)) == (openai.NotFoundError, "model_not_found")
    embed = connect(new_api_token(owner())).embeddings.create
    assert failure(lambda: embed(model="plato", input="Hi")) == (openai.NotFoundError, "unknown_url")
    assert failure(lambda: chat(user="x" * 2**22)) == (openai.APIStatusError, "too_large")
    monkeypatch.setattr(Home, "model_socket", property(lambda home: home.state / "gone.sock"))
    assert failure(lambda: chat(stream=True)) == (openai.InternalServerError, "unavailable")
