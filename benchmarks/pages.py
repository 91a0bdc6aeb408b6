"""How fast a real server answers every page and API call, for a small and a large project.

The addresses come from the URLconf. Those not timed are listed: mostly forms whose rule an API call shares, and calls
that wait for a model. "First" is the first visit ever, and "again" the median of later ones. A download is timed to its
first megabyte. Where a page fetches figures after it has appeared, that follow-up is timed too. It has no target, as
nobody waits for it to use the page.
"""

import argparse
import os
import re
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any

import django
import httpx
import orjson

from benchmarks.built import SLUG, SMALL, add_options, served_campaign, tiny_model
from benchmarks.calls import LOOK, PLAN, Call, placeholders
from benchmarks.installation import Installation

PAGE_MS, EXPLORER_MS = 300, 500
# What takes longer than this is not repeated.
SLOW_MS = 2000
MOST_BYTES = 2**20
DOWNLOAD = re.compile(r"\.|{kind}")
WORKER_CALLS = re.compile(r"/api/v1/tasks/|.*/next$")


@dataclass
class Timing:
    status: int
    first: float
    again: float | None = None
    follow_up: float | None = None

    def __str__(self) -> str:
        return "".join(f"{'' if ms is None else f'{ms:,.0f}':>8}" for ms in (self.first, self.again, self.follow_up))


def addresses() -> Iterator[tuple[str, str]]:
    """Each method and route. A page counts as a GET, as only the API's views say which methods they take."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowd.settings")
    django.setup()
    from django.contrib.admindocs.views import extract_views_from_urlpatterns

    from crowd.urls import urlpatterns

    for view, pattern, *_ in extract_views_from_urlpatterns(urlpatterns):
        route = "/" + re.sub(r"<\w+:(\w+)>", r"{\1}", pattern)
        for method in ("GET", "POST", "PUT", "PATCH", "DELETE"):
            if hasattr(view.cls, method.lower()) if hasattr(view, "cls") else method == "GET":
                yield method, route


class Visitor:
    """The owner, with a session and a token, who works through `PLAN`."""

    def __init__(self, installation: Installation, http: httpx.Client, model: bytes) -> None:
        self.http, self.token = http, installation.json("api_token")
        self.known: dict[str, Any] = {"slug": SLUG, "utterance_id": 1, "extension": "csv", "model_file": model}
        link = installation.json("admin_link")
        http.get(link)
        http.post(link, headers={"X-CSRFToken": http.cookies["csrftoken"]})

    def can_make(self, call: Call) -> bool:
        return set(placeholders(call.route)) <= self.known.keys() | call.values.keys()

    def send(self, call: Call, **headers: str) -> tuple[float, int, bytes]:
        token = self.known["worker_token"] if WORKER_CALLS.match(call.route) else self.token
        headers |= {"Authorization": f"Bearer {token}", "X-CSRFToken": self.http.cookies["csrftoken"]}
        payload: dict[str, Any] = {"json": self._filled(call.body)}
        if call.file:
            name, content = call.file
            payload = {"data": call.body, "files": {"file": (name, self.known.get(str(content), content))}}
        address = call.route.format_map(self.known | call.values) + call.query
        started, body = time.perf_counter(), b""
        with self.http.stream(call.method, address, headers=headers, **payload) as response:
            for chunk in response.iter_bytes():
                if len(body := body + chunk) > MOST_BYTES:
                    break
        return (time.perf_counter() - started) * 1000, response.status_code, body

    def time(self, call: Call, repeats: int) -> Timing:
        first, status, body = self.send(call)
        timing = Timing(status, first)
        if call.keeps and status == 200:
            self.known[call.keeps[0]] = reduce(getitem, call.keeps[1:], orjson.loads(body))
        if b'hx-trigger="load"' in body:
            timing.follow_up = self.send(call, **{"HX-Request": "true"})[0]
        if call.method == "GET" and status == 200 and first < SLOW_MS and repeats:
            timing.again = statistics.median(self.send(call)[0] for _ in range(repeats))
        return timing

    def _filled(self, body: Any) -> Any:
        return body and orjson.loads(orjson.dumps(body).replace(b"{name}", self.known.get("name", "").encode()))


def visit_all(rows: int, model: bytes, options: argparse.Namespace) -> Iterator[tuple[Call, Timing]]:
    planned = {(call.method, call.route) for call in PLAN}
    unseen = [Call(*address) for address in addresses() if address[0] == "GET" and address not in planned]
    heavy = options.heavy or rows == SMALL
    with served_campaign(rows, options.keep) as site, httpx.Client(base_url=site.url, timeout=None) as http:
        visitor = Visitor(site, http, model)
        for step in PLAN:
            for call in list(unseen) if step is LOOK else [step]:
                if (options.only in str(call) or call.keeps) and (heavy or not call.heavy) and visitor.can_make(call):
                    if step is LOOK:
                        unseen.remove(call)
                    # An address that takes only a form is no page.
                    if (timing := visitor.time(call, options.repeats)).status != 405:
                        yield call, timing


def verdict(call: Call, timing: Timing) -> str:
    target = EXPLORER_MS if "/dialogues" in call.route else PAGE_MS
    if timing.status >= 400:
        return f"  STATUS {timing.status}"
    is_page = call.method == "GET" and not call.route.startswith("/api/") and not DOWNLOAD.search(call.route)
    return f"  OVER {target} ms" if is_page and (timing.again or timing.first) > target else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_options(parser)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", default="", help="time only the addresses with this in them")
    parser.add_argument("--heavy", action="store_true", help="also what reads or rewrites the whole large project")
    options = parser.parse_args()
    model = tiny_model(options.keep)
    small = {str(call): (call, timing) for call, timing in visit_all(SMALL, model, options)}
    made = {(call.method, call.route) for call, _timing in small.values()}
    print(f"{f'{SMALL:,} utterances':>24}{f'{options.rows:,} utterances':>24}")
    print(f"{'first':>8}{'again':>8}{'follow':>8}" * 2, " (milliseconds)")
    for call, timing in visit_all(options.rows, model, options):
        print(f"{small.pop(str(call))[1]}{timing}  {call}{verdict(call, timing)}", flush=True)
    for call, timing in small.values():
        print(f"{timing}{'':24}  {call}{verdict(call, timing)}")
    if not options.only:
        missed = [(method, route) for method, route in addresses() if (method, route) not in made]
        missed = [(method, route) for method, route in missed if "v1/" in route or ("POST", route) not in made]
        print("Not timed:", *(f"{method} {route}" if "v1/" in route else route for method, route in missed), sep="\n  ")


if __name__ == "__main__":
    main()
