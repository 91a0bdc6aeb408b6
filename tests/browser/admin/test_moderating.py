from django.conf import settings
from playwright.sync_api import expect

from tests.factories import make_project, make_workers, signed_in, write


def test_the_queue_is_worked_by_keyboard_alone(live_server, client, page):
    project = make_project(topics=5, branching=[1])
    (writer,) = make_workers(project, "B")
    for text in ["One", "Two", "Three", "Four", "Five"]:
        write(writer, text, pasted=True)
    cookie = signed_in(client).cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])

    def removed():
        return set(project.utterances.filter(removed=True).values_list("text", flat=True))

    def expect_at(text):
        expect(page.get_by_label(text, exact=True)).to_be_focused()

    page.goto(f"{live_server.url}/p/{project.slug}/moderation/")
    expect_at("One")
    page.get_by_label("Worker", exact=True).press_sequentially("ary")
    page.get_by_label("One").press("j")
    page.keyboard.press("Tab")
    page.keyboard.press("r")
    expect_at("Three")
    assert removed() == {"Two"}

    # The second key comes before the next page, as on a slow connection.
    page.evaluate("""for (const key of "yr") {
        document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    }""")
    expect_at("Four")
    assert removed() == {"Two"}

    page.keyboard.type(" kk r")
    expect_at("Five")
    assert removed() == {"One", "Two", "Four"}

    page.goto(f"{page.url}removed")
    expect_at("Four")
    page.keyboard.type("au")
    expect(page.get_by_text("Restored 3 utterances.")).to_be_visible()
    assert removed() == set()
