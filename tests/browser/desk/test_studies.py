"""The raters' desk, with scripted models."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from crowd.chat.bots import Unavailable
from crowd.models import Conversation, Rating
from tests.studies import CURIOUS, PARROT, ScriptedModels, make_tested_project, open_study

PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}


@pytest.fixture(autouse=True)
def models(live_server, monkeypatch):
    return ScriptedModels(monkeypatch)


def test_scores_are_given_by_key_corrected_and_kept_through_a_reload(sit, page):
    project = make_tested_project(1)
    open_study(project, "replies", human=True)
    sit(project, "rater")
    shown = page.locator("#rated .bubble").all_inner_texts()
    page.locator("#task").dispatch_event("keydown", {"key": "1", "isComposing": True})
    page.keyboard.type("21")
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_contain_text("Give every score")
    page.reload()
    expect(page.locator("#scored-count")).to_have_text("2 / 3")
    for key in ["ArrowUp", "0", "1", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#earned")).to_have_text("¥6")
    stored = Rating.objects.order_by("position")
    assert [(rating.conversation.texts[0], rating.score) for rating in stored] == list(
        zip(shown, [2, 0, 1], strict=True)
    )


def test_a_chat_keeps_its_lines_and_draft_and_ignores_the_enter_of_an_ime(sit, page, models):
    def fail():
        raise Unavailable("Down.")

    project = make_tested_project(1)
    open_study(project, "engagement", [CURIOUS])
    sit(project, "rater")
    models.before, box = fail, page.locator("#line")
    box.fill("こんにちは")
    box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    box.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    page.reload()
    expect(box).to_have_value("こんにちは")
    box.press("Enter")
    expect(page.locator("#status")).to_contain_text("Your lines are saved")
    box.fill("Typed meanwhile")
    box.press("Enter")
    models.before = lambda: None
    page.reload()
    expect(page.locator("#chat .bubble")).to_have_text(["Opener 0", "こんにちは", "Why はちにんこ 2?"])
    expect(box).to_have_value("Typed meanwhile")
    # Playwright says no to the question that a skip in mid-chat asks.
    page.get_by_role("button", name="Skip").click()
    page.get_by_role("button", name="End this chat").click()
    page.get_by_role("button", name="Hand in the chats").click()
    expect(page.locator("#earned")).to_have_text("¥30")
    assert list(Conversation.objects.values_list("length", "ending")) == [(3, "gave_up")]


def test_chat_is_offered_only_once_a_study_has_chats(sit, page):
    project = make_tested_project(1)
    sit(project, "rater")
    expect(page.locator("#idle")).to_be_visible()
    expect(page.get_by_role("button", name="Chat")).to_have_count(0)
    open_study(project, "engagement", [CURIOUS])
    page.get_by_role("button", name="Check now").click()
    expect(page.locator("#line")).to_be_visible()


@pytest.mark.parametrize(("language", "scheme"), [("ja", "dark"), ("zh-hans", "light")])
def test_chatting_leads_on_to_rating_and_both_pass_axe_on_a_phone(sit, new_page, language, scheme):
    def check():
        assert [(each["id"], each["nodes"][0]["html"]) for each in Axe().run(page).response["violations"]] == []
        assert page.evaluate("document.documentElement.scrollWidth") == 360

    project = make_tested_project(1)
    open_study(project, "human-chat", [CURIOUS, PARROT], turns=1)
    page = new_page(locale=language, color_scheme=scheme, reduced_motion="reduce", **PHONE)
    sit(project, "rater", on=page)
    check()
    for onward in ["#next-chat", "#hand-in"]:
        page.locator("#line").fill("long" * 30)
        page.locator("#talking .primary").tap()
        page.locator(onward).tap()
    expect(page.locator(".score")).to_have_count(8)
    for score in page.locator(".score [value='1']").all():
        score.tap()
    check()
    page.locator("#rate button").tap()
    expect(page.locator("#earned")).to_have_text("¥64")
