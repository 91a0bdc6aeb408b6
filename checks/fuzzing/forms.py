"""The admin's pages: every form that links lead to, sent with one odd value at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from random import Random
from urllib.parse import parse_qsl, urljoin, urlsplit

import requests

ODD = ["", "\0", "-1", "0", "9" * 30, "1e999", "NaN", "١٢", "²", "%", "\\", "../x", "😀" * 3000, "a\r\nb", "2027-13-45"]
# An endpoint's form would have generated addresses stored.
LEFT_ALONE = re.compile(r"/(endpoints|sign-out|static/|api/)")


@dataclass
class Form:
    method: str
    url: str
    values: dict[str, str] = field(default_factory=dict)
    buttons: list[dict[str, str]] = field(default_factory=list)


class Page(HTMLParser):
    """A link counts as a form that is sent by GET."""

    def __init__(self, url: str, html: str) -> None:
        super().__init__()
        self.url, self.forms, self.form, self.name = url, [], Form("", ""), ""
        self.feed(html)

    def handle_starttag(self, tag: str, pairs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in pairs}
        name, value = given.get("name"), given.get("value", "")
        if tag == "a":
            target = urlsplit(urljoin(self.url, given.get("href", "")))
            address = target._replace(query="", fragment="").geturl()
            self.forms.append(Form("GET", address, {"page": "1", **dict(parse_qsl(target.query))}))
        elif tag == "form":
            self.form = Form(given.get("method", "get").upper(), urljoin(self.url, given.get("action", "")))
            self.forms.append(self.form)
        elif tag == "button" and name:
            self.form.buttons.append({name: value})
        elif tag in ("input", "textarea") and name:
            self.form.values.setdefault(name, value or ("1" if "required" in given else ""))
        elif tag == "select":
            self.name = name or ""
        elif tag == "option" and (self.name not in self.form.values or "selected" in given):
            self.form.values[self.name] = value


def find_forms(browser: requests.Session, url: str) -> list[Form]:
    """One of each kind, where addresses that differ only in an id or pseudonym are of one kind."""
    found, waiting = {}, [Form("GET", f"{url}/")]
    while waiting:
        form = waiting.pop()
        kind = (form.method, re.sub(r"/(w-\w+|\d+)", "/", form.url), *sorted(form.values), str(form.buttons[:1]))
        if kind not in found and form.url.startswith(f"{url}/") and not LEFT_ALONE.match(urlsplit(form.url).path):
            found[kind] = form
            if form.method == "GET":
                reply = browser.get(form.url, params=form.values, allow_redirects=False, timeout=60)
                waiting += Page(form.url, reply.text).forms if "html" in reply.headers["Content-Type"] else []
                if reply.is_redirect:
                    waiting.append(Form("GET", urljoin(url, reply.headers["Location"])))
    return list(found.values())


def send_odd_values(url: str, sign_in: str, each: int, chance: Random) -> Iterator[tuple[str, int]]:
    """Each request in words, and its status."""
    browser = requests.Session()
    browser.trust_env = False
    browser.get(url + sign_in, timeout=60)
    browser.post(url + sign_in, headers={"X-CSRFToken": browser.cookies["csrftoken"]}, timeout=60)
    for form in find_forms(browser, url):
        for name in sorted(form.values.keys() - {"csrfmiddlewaretoken"}):
            for value in chance.sample(ODD, 1 if name == "page" or name.startswith("initial-") else each):
                sent = {**form.values, **chance.choice(form.buttons or [{}]), name: value}
                place = {"params" if form.method == "GET" else "data": sent}
                reply = browser.request(form.method, form.url, allow_redirects=False, timeout=60, **place)
                yield f"{form.method} {form.url} with {name}={value[:20]!r}", reply.status_code
