"""What people do on the pages: in a real browser, or with a client that sends forms as a browser does."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx
from playwright.sync_api import Page, sync_playwright

from benchmarks.clients import ordinary_answer
from tests.chromium import ADVICE, find_chromium


class Person(httpx.Client):
    def __init__(self, url: str, **options: Any) -> None:
        super().__init__(base_url=url, follow_redirects=True, trust_env=False, timeout=60, **options)
        self.origin = url

    def submit(self, page: str, action: str = "", **fields: str) -> httpx.Response:
        form = self.get(page).raise_for_status()
        fields["csrfmiddlewaretoken"] = re.findall(r'name="csrfmiddlewaretoken" value="(\w+)"', form.text)[0]
        return self.post(action or form.url, data=fields, headers={"Origin": self.origin, "Referer": str(form.url)})

    def call(self, token: str, path: str, body: object = None) -> Any:
        headers = {"Authorization": f"Bearer {token}"}
        response = self.request("GET" if body is None else "POST", f"/api/v1/{path}", json=body, headers=headers)
        return response.raise_for_status().json()

    def do_task(self, link: str, slug: str, kind: str) -> str:
        """Join by the link, answer one task, and return the outcome."""
        self.submit(link).raise_for_status()
        token = link.rpartition("/")[2]
        task = self.call(token, f"projects/{slug}/next", {"kind": kind})["task"]
        return self.call(token, f"tasks/{task['id']}/answer", ordinary_answer(task))["outcome"]


@contextmanager
def browser_page(**options: Any) -> Iterator[Page]:
    with sync_playwright() as playwright:
        if not (program := find_chromium(playwright)):
            raise SystemExit(ADVICE)
        with playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"]) as browser:
            yield browser.new_context(**options).new_page()


def start_writing(page: Page, link: str, text: str) -> None:
    page.goto(link)
    page.get_by_role("button", name="Start").click()
    page.locator("#text").fill(text)
