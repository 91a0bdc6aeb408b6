from django.conf import settings
from playwright.sync_api import expect

import dialoguegraph
from tests.factories import grow, make_project, signed_in


def test_an_admin_downloads_one_topic_and_keeps_then_deletes_a_snapshot(live_server, client, page, tmp_path):
    grow(make_project("chat", topics=2))
    cookie = signed_in(client).cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])
    page.goto(f"{live_server.url}/p/chat/exports")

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
