import os
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.db import connections

from benchmarks.installation import throwaway_installation
from crowd.hosting.home import Home
from crowd.hosting.postgres import Postgres

# Playwright keeps an event loop in the test's thread, which Django takes for asynchronous code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """pytest-django asks for this just before it creates the test database, so only then does PostgreSQL start."""
    with Postgres(Home(settings.HOME), durable=False).running():
        yield
        connections.close_all()


@pytest.fixture(scope="session")
def django_db_keepdb():
    """The whole server is thrown away, and a thread's leftover connection would make dropping the database fail."""
    return True


@pytest.fixture
def broker():
    """A running, empty Valkey at the address in the settings. Yields that address."""
    with settings.EMBEDDED_BROKER.running():
        yield settings.BROKER_URL


@pytest.fixture(scope="session")
def installation():
    """A real `serve` with a database of its own. Tests share it, so each names its own project."""
    with throwaway_installation() as installation:
        installation.serve()
        yield installation


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    from tests.chromium import ADVICE, find_chromium

    with sync_playwright() as playwright:
        program = find_chromium(playwright) or pytest.fail(ADVICE, pytrace=False)
        chromium = playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture
def page_problems():
    """What went wrong in this test's pages. A test that provokes an error on purpose clears it."""
    problems = []
    yield problems
    assert problems == []


@pytest.fixture
def new_page(browser, page_problems):
    """Opens a page with cookies of its own, as another person's browser. Takes Playwright's context options."""
    contexts = []

    def note_request(request):
        url = urlsplit(request.url)
        if url.scheme.startswith("http") and url.hostname not in ("127.0.0.1", "localhost"):
            page_problems.append(f"request to another host: {request.url}")

    def note_message(message):
        if message.type == "error":
            page_problems.append(f"console error: {message.text} at {message.location['url']}")

    def open_page(**options):
        context = browser.new_context(**options)
        contexts.append(context)
        context.on("request", note_request)
        context.on("console", note_message)
        context.on("weberror", lambda error: page_problems.append(f"uncaught: {error.error}"))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page(new_page):
    """A page that fails the test on a console error or a request to another host."""
    return new_page()


@pytest.fixture
def api(client, db):
    """Calls the admin API as the owner, below /api/v1/projects. Checks the status and returns the JSON."""
    from tests.factories import api_headers

    headers = api_headers()

    def call(method, path, body=None, status=200):
        send = getattr(client, method)
        reply = send(f"/api/v1/projects{path}", body, content_type="application/json", headers=headers)
        assert reply.status_code == status, reply.text
        return reply.json() if reply.content else None

    return call
