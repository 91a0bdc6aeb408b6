"""Simulated workers of this product."""

import random
import re
from typing import Any

import orjson

from benchmarks.load import Client, Run, drive

WORDS = "we you they went saw liked made the a that weekend garden train dinner film rain river again yesterday".split()  # noqa: SIM905
# Of a dialogue to label.
TURNS = 9
# What Chromium adds to a page's request.
BROWSER = {
    "User-Agent": "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0 Safari/537.36",
    "Accept-Language": "en",
    "Sec-Fetch-Dest": "empty",
    "Sec-Fetch-Mode": "cors",
    "Sec-Fetch-Site": "same-origin",
    "Sec-CH-UA": '"Chromium";v="140"',
    "Sec-CH-UA-Mobile": "?0",
    "Sec-CH-UA-Platform": '"Linux"',
}


def sentence() -> str:
    return " ".join(random.choices(WORDS, k=random.randint(6, 14))) + "."


def ordinary_answer(task: dict[str, Any]) -> dict[str, Any]:
    if task["kind"] == "write":
        return {"text": sentence()}
    return {"labels": {target: random.choice(task["choices"]) for target in task["targets"]}}


class ApiWorker(Client):
    def __init__(self, url: str, slug: str, kind: str, token: str) -> None:
        super().__init__(url)
        self.slug, self.kind, self.token = slug, kind, token
        self.headers = {"Authorization": f"Bearer {token}"}

    async def ask(self) -> None:
        await self._call(f"projects/{self.slug}/next", {"kind": self.kind})

    async def answer(self) -> None:
        await self._call(f"tasks/{self.task['id']}/answer", ordinary_answer(self.task))

    async def _call(self, path: str, body: dict[str, Any]) -> None:
        reply = await self.post(f"/api/v1/{path}", body, self.headers)
        self.task, self.finished = reply["task"], reply["reason"] == "finished"


class PageWorker(ApiWorker):
    """Opens their link and presses Start. The desk then stays loaded, and makes one call a cycle (`desk/api.js`)."""

    async def sign_in(self) -> None:
        link = f"/join/{self.token}"
        csrf = re.findall(r'name="csrfmiddlewaretoken" value="(\w+)"', await self.fetch(link))[-1]
        desk = await self.fetch(link, {"csrfmiddlewaretoken": csrf})
        (setup,) = re.findall(r'<script id="setup" type="application/json">(.*?)</script>', desk)
        self.headers = {
            **BROWSER,
            "Authorization": f"Bearer {orjson.loads(setup)['token']}",
            "Origin": self.url,
            "Referer": f"{self.url}/w/{self.slug}/",
        }
        # The desk's calls carry no cookie.
        self.http.cookie_jar.clear()


def work(url: str, slug: str, kind: str, tokens: list[str], seconds: float, pause: float = 0) -> Run:
    """Let each token's worker answer tasks through the API."""
    return drive([ApiWorker(url, slug, kind, token) for token in tokens], seconds, pause)
