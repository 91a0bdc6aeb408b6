from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from crowd.accounts.admins import owner, sign_in_link
from crowd.hosting.serving import Links, serve
from crowd.management import base


class Command(base.Command):
    help = "Run the database, the broker, the web server, a job worker and the model process, until Ctrl-C."
    advice = ""

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_serving_options(parser)

    def run(self, *, host: str, port: int, https: bool, json: bool, **options: Any) -> None:
        def announce(links: Links) -> None:
            self.present(describe(links, self.advice), as_json=json)

        serve(host, port, https, self.make_links, announce)

    def make_links(self) -> Links:
        return [("Admin", sign_in_link(owner()))]


def add_serving_options(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="0 takes any free port (default: %(default)s)")
    parser.add_argument("--https", action="store_true", help="also serve PUBLIC_URL, with an automatic certificate")


def describe(links: Links, advice: str) -> base.Result:
    width = max(len(who) for who, _ in links)
    lines = "".join(f"  {who:<{width}}  {url}\n" for who, url in links)
    return base.Result(
        {"url": settings.PUBLIC_URL, "links": [{"who": who, "url": url} for who, url in links]},
        f"DialogueGraph is running at {settings.PUBLIC_URL}, with its data in {settings.HOME}.\n\n"
        f"Sign in with:\n{lines}\n{advice}Press Ctrl-C to stop.",
    )
