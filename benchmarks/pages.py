"""How fast a real server answers every admin page of one large project, and the explorer and its searches.

python -m benchmarks.pages [--rows 1700000] [--labels 1000000] [--repeats 5] [--only TEXT]

"First" is the first visit ever, and "again" the median of later ones. Where a page fetches figures after it has
appeared, that follow-up is timed too. It has no target, as nobody waits for it to use the page.
"""

import argparse
import re
import statistics
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from benchmarks.installation import throwaway_installation

if TYPE_CHECKING:
    from crowd.models import Project

SLUG = "large"
PAGE_MS, EXPLORER_MS = 300, 500
# Common, rare and absent, in each script.
QUERIES = ["a", "RIGHT?", "no such words", "100%_'", "の", "日本", "鬱", "人我", "龘龘", "Éclair"]


class Visitor:
    """The owner, signed in."""

    def __init__(self, site: str) -> None:
        from django.conf import settings
        from django.contrib.sessions.backends.db import SessionStore

        from crowd.accounts.admins import owner
        from crowd.web.access import SESSION_KEY

        session = SessionStore()
        session[SESSION_KEY] = owner().pk
        session.save()
        self.site, self.cookie = site, f"{settings.SESSION_COOKIE_NAME}={session.session_key}"

    def get(self, path: str, **headers: str) -> tuple[float, bytes]:
        started = time.perf_counter()
        with urlopen(Request(self.site + path, headers={"Cookie": self.cookie, **headers})) as response:
            body = response.read()
        return (time.perf_counter() - started) * 1000, body

    def visit(self, path: str) -> tuple[float, float | None]:
        """Milliseconds for the page, and for its follow-up if it has one."""
        page, body = self.get(path)
        return page, self.get(path, **{"HX-Request": "true"})[0] if b'hx-trigger="load"' in body else None


def admin_pages(project: "Project") -> Iterator[str]:
    """Every address in a project that needs no more than a worker to name it. Files to download are left out."""
    from django.contrib.admindocs.views import extract_views_from_urlpatterns

    from crowd.urls import urlpatterns

    yield from ["/", "/new", "/account"]
    values = {"slug": project.slug, "pseudonym": project.workers.order_by("-answered")[0].pseudonym}
    for _view, route, *_ in extract_views_from_urlpatterns(urlpatterns):
        address = re.sub(r"<\w+:(\w+)>", lambda name: values.get(name[1], "<"), route)
        if route.startswith("p/") and not {"<", "."} & set(address):
            yield f"/{address}"


def explorer_pages(project: "Project") -> Iterator[tuple[str, str]]:
    base = f"/p/{project.slug}/dialogues"
    root = project.utterances.order_by("pk")[0]
    leaf = root.tree.filter(project=project).order_by("-pk")[0]
    yield "trees of a topic", f"{base}?topic={root.topic_id}"
    yield "a tree, at its root", f"{base}/{root.pk}"
    yield "a tree, at a leaf", f"{base}/{leaf.pk}"
    yield "a branch", f"{base}/{root.pk + 1}/branch"
    yield "a whole tree", f"{base}/{root.pk}/branch?all"
    yield "a tree's acts", f"{base}/{root.pk}/acts"
    yield "an utterance's details", f"{base}/{leaf.pk}/details"
    for query in QUERIES:
        yield f"search for {query}", f"{base}?{urlencode({'q': query})}"


def report(visitor: Visitor, title: str, path: str, target: int, repeats: int) -> bool:
    """Print a page's line, and say whether it meets its target. An address that only takes a POST is no page."""
    try:
        (first, first_follow_up), *later = [visitor.visit(path) for _ in range(repeats + 1)]
    except HTTPError as error:
        if error.code != 405:
            print(f"{'':36}  {title}: status {error.code}")
        return error.code == 405
    again = statistics.median(page for page, _ in later)
    follow_ups = f"{'':20}"
    if first_follow_up is not None:
        follow_ups = f"{first_follow_up:12,.0f}{statistics.median(more or 0 for _, more in later):8,.0f}"
    print(
        f"{first:8,.0f}{again:8,.0f}{follow_ups}  {title}{'' if again <= target else f'  OVER {target} ms'}", flush=True
    )
    return again <= target


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_700_000)
    parser.add_argument("--labels", type=int, help="by default, 1,000,000 for every 1,700,000 rows")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", default="", help="time only the pages with this in their title")
    options = parser.parse_args()
    labels = min(options.rows * 10 // 17, 1_000_000) if options.labels is None else options.labels
    with throwaway_installation() as installation:
        site = installation.serve()
        installation.set_up_django()
        from benchmarks.campaign import build_campaign

        started = time.perf_counter()
        project = build_campaign(SLUG, options.rows, labels)
        print(f"Built {options.rows:,} utterances and {labels:,} labels in {time.perf_counter() - started:.0f} s")
        pages = [(path, path, PAGE_MS) for path in admin_pages(project)]
        pages += [(title, path, EXPLORER_MS) for title, path in explorer_pages(project)]
        visitor = Visitor(site)
        print(f"{'first':>8}{'again':>8}{'follow-up':>12}{'again':>8}  (milliseconds)")
        met = [report(visitor, *page, options.repeats) for page in pages if options.only in page[0]]
        print(f"{met.count(False)} missed their target.")


if __name__ == "__main__":
    main()
