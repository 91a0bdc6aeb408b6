from django.conf import settings
from playwright.sync_api import expect

import dialoguegraph
from tests.factories import grow, make_project, signed_in


def open_exports(live_server, client, page):
    cookie = signed_in(client).cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])
    page.goto(f"{live_server.url}/p/chat/exports")


def test_an_admin_downloads_one_topic_and_keeps_then_deletes_a_snapshot(live_server, client, page, tmp_path):
    grow(make_project("chat", topics=2))
    open_exports(live_server, client, page)

    def download(name):
        with page.expect_download() as started:
            page.get_by_label(name).click()
        started.value.save_as(path := tmp_path / started.value.suggested_filename)
        return path.name, len(dialoguegraph.load(path))

    page.get_by_label("Topic", exact=True).fill("Topic 2")
    assert download("Utterances as Excel") == ("chat-utterances-Topic_2.xlsx", 7)

    page.get_by_label("Name", exact=True).fill("v1")
    page.get_by_role("button", name="Take a snapshot").click()
    assert download("Download v1") == ("chat-v1.zip", 14)

    page.get_by_role("button", name="Delete v1").click()
    page.get_by_role("button", name="Delete the snapshot").click()
    expect(page.get_by_text("Deleted the snapshot v1.")).to_be_visible()


def test_a_large_workbook_shows_progress_and_is_kept_until_it_is_downloaded(live_server, client, page, monkeypatch):
    monkeypatch.setattr("crowd.web.recent.SMALL_PROJECT", 5)
    monkeypatch.setattr("crowd.errands.errand.PATIENCE_SECONDS", 0)
    grow(make_project("chat", topics=2))
    open_exports(live_server, client, page)

    page.get_by_label("Utterances as Excel").click()
    expect(page.get_by_role("heading", name="Preparing your export")).to_be_visible()
    with page.expect_download(timeout=60_000) as started:
        page.get_by_role("link", name="Download").click()
    assert (started.value.suggested_filename, len(dialoguegraph.load(started.value.path()))) == (
        "chat-utterances.xlsx",
        14,
    )
    page.reload()
    expect(page.get_by_text("That has been collected already")).to_be_visible()

    open_exports(live_server, client, page)
    page.get_by_label("Name", exact=True).fill("v1")
    page.get_by_role("button", name="Take a snapshot").click()
    expect(page.get_by_label("Download v1")).to_be_visible(timeout=60_000)
