import pytest

from crowd.chat.bots import Unavailable, ask, bots_of, find_bot
from crowd.chat.keys import key_of
from crowd.models import Action, Endpoint
from dialoguegraph.chat import Prompt, Reply
from dialoguegraph.errors import Refused
from tests.chat.stand_ins import KEY
from tests.factories import signed_in


@pytest.fixture
def add(client, project, service):
    def post(**changes):
        fields = {"name": "big", "url": service.url, "model": "big-1", "key": KEY, "instructions": "Be brief."}
        return signed_in(client).post("/endpoints", fields | changes, follow=True)

    return post


def test_endpoint_is_asked_with_its_key_and_roles_counted_back(add, project, service):
    add(url=f"{service.url}/chat/completions/")
    assert bots_of(project)[-1].title == "big (outside, big-1)"
    replies = ask(find_bot(project, "outside/big"), [Prompt(["Hi.", "Hello."], max_tokens=9)])
    said = [("system", "Be brief."), ("assistant", "Hi."), ("user", "Hello.")]
    body = {"model": "big-1", "messages": [{"role": role, "content": text} for role, text in said], "max_tokens": 9}
    assert (replies, service.requests) == ([Reply("Good day.")], [("/v1/chat/completions", f"Bearer {KEY}", body)])


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (401, f'{{"error": {{"message": "Wrong key {KEY}"}}}}', "did not accept the key"),
        (500, KEY, "HTTP 500"),
        (302, "", "HTTP 302"),
        (200, f"<html>{KEY}", "chat completion"),
        (200, '{"choices": [{"message": {"content": null}}]}', "chat completion"),
    ],
)
def test_failure_is_named_and_the_key_reaches_no_page_or_log(
    add, client, project, service, caplog, status, body, cause
):
    service.status, service.body = status, body
    pages = [add(), add(), client.get("/p/talk/playground?model=outside/big")]
    pages.append(client.post(f"/endpoints/{Endpoint.objects.get().pk}/try", follow=True))
    pages.append(client.post("/p/talk/playground/reply", {"model": "outside/big", "turns": ["Hi"]}, "application/json"))
    assert [cause in page.text for page in pages[-2:]] == [True, True]
    assert KEY not in caplog.text + "".join(page.text for page in pages)
    assert [path for path, *_ in service.requests] == ["/v1/chat/completions"] * 2


def test_only_a_status_that_may_pass_is_worth_a_retry(add, project, service):
    add()
    for service.status in (400, 401, 404, 408, 429, 503):
        with pytest.raises(Refused, match=f"HTTP {service.status}") as caught:
            ask(find_bot(project, "outside/big"), [Prompt(["Hi."])])
        assert isinstance(caught.value, Unavailable) == (service.status >= 408)


def test_adding_an_endpoint_again_changes_its_key_and_nothing_else(add):
    add()
    assert "big has its new key" in add(key="new", instructions="Other.").text
    assert list(add(key="newer", model="big-2").context["form"].errors) == ["name"]
    endpoint = Endpoint.objects.get()
    assert (endpoint.model, key_of(endpoint), endpoint.instructions) == ("big-1", "new", "Be brief.")


def test_stored_key_is_useless_without_the_secret_key_or_at_another_address(add, project, service, settings):
    add()
    assert KEY not in str([*Endpoint.objects.values(), *Action.objects.values()])
    bot = find_bot(project, "outside/big")
    Endpoint.objects.update(url=f"{service.url}/elsewhere")
    with pytest.raises(Refused, match="add the endpoint again"):
        ask(bot, [Prompt(["Hi."])])
    Endpoint.objects.update(url=service.url)
    settings.SECRET_KEY = "another"
    with pytest.raises(Refused, match="add the endpoint again"):
        ask(bot, [Prompt(["Hi."])])
    assert service.requests == []


def test_endpoint_that_is_down_may_be_retried_and_a_deleted_one_may_not(add, client, project, service):
    add()
    bot = find_bot(project, "outside/big")
    service.socket.close()
    with pytest.raises(Unavailable, match="could not be reached"):
        ask(bot, [Prompt(["Hi."])])
    client.post(f"/endpoints/{Endpoint.objects.get().pk}/delete")
    with pytest.raises(Refused, match="has been deleted") as caught:
        ask(bot, [Prompt(["Hi."])])
    assert not isinstance(caught.value, Unavailable)


@pytest.mark.parametrize(
    "change",
    [
        {"url": "ftp://127.0.0.1/v1"},
        {"url": "127.0.0.1:8129/v1"},
        {"url": "http://me:secret@127.0.0.1/v1"},
        {"url": "http://127.0.0.1/v1?key=secret"},
        {"url": "http://127.0.0.1:port/v1"},
        {"key": "two\nlines"},
        {"name": "a/b"},
    ],
)
def test_bad_endpoint_is_refused_beside_its_field(add, change):
    assert list(add(**change).context["form"].errors) == list(change)
    assert not Endpoint.objects.exists()
