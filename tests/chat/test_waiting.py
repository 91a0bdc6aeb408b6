"""Chats that wait, in the real web server."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest

from crowd.hosting import gunicorn
from crowd.hosting.threads import MOST_WAITING, standing_aside
from dialoguegraph.errors import Unavailable
from tests.jobs.samples import until


def test_writing_goes_on_while_more_chats_wait_than_the_server_has_threads(installation, service):
    (token,) = installation.python(
        "from tests.factories import invite, make_project; print(invite(make_project('waiting'), 'B')[0].token)"
    ).split()
    count = min(gunicorn.workers * gunicorn.threads + 4, MOST_WAITING)
    with httpx.Client(base_url=installation.url, timeout=50) as admin, ThreadPoolExecutor(count) as pool:
        link = installation.run("admin_link").stdout.strip()
        admin.headers["X-CSRFToken"] = admin.get(link).cookies["csrftoken"]
        admin.post(link)
        admin.post("/endpoints", data={"name": "slow", "url": service.url, "model": "slow"})
        service.is_open.clear()
        body = {"model": "outside/slow", "turns": ["Hi"]}
        chats = [pool.submit(admin.post, "/p/waiting/playground/reply", json=body) for _ in range(count)]
        until(lambda: len(service.requests) == count, 40)

        with httpx.Client(
            base_url=f"{installation.url}/api/v1", headers={"Authorization": f"Bearer {token}"}
        ) as writer:
            task = writer.post("projects/waiting/next", json={"kind": "write"}, timeout=50).json()["task"]
            answer = writer.post(f"tasks/{task['id']}/answer", json={"text": "Still here."}, timeout=50).json()
        assert (answer["outcome"], any(chat.done() for chat in chats)) == ("accepted", False)

        service.is_open.set()
        assert [chat.result().json()["text"] for chat in chats] == ["Good day."] * count
    installation.python("from crowd.models import Endpoint; Endpoint.objects.all().delete()")


def test_only_so_many_may_wait():
    for _ in range(2):
        with ExitStack() as waiting:
            for _ in range(MOST_WAITING):
                waiting.enter_context(standing_aside())
            with pytest.raises(Unavailable, match="busy"):
                waiting.enter_context(standing_aside())
