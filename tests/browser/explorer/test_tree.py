import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from playwright.sync_api import expect

from tests.dialogues import full_tree, imported, line
from tests.factories import grow, label_all, make_project, signed_in

PHONE = {"viewport": {"width": 360, "height": 900}, "is_mobile": True, "has_touch": True}


@pytest.fixture
def visit(live_server, client, new_page):
    def visit(project, path="", **options):
        page = new_page(**{"viewport": {"width": 1500, "height": 900}, **options})
        cookie = signed_in(client).cookies[settings.SESSION_COOKIE_NAME]
        page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])
        page.goto(f"{live_server.url}/p/{project.slug}/dialogues{path}", wait_until="networkidle")
        return page

    return visit


def card(page, text):
    return page.get_by_role("treeitem").filter(has_text=text)


def expect_selected(page, text):
    expect(page.get_by_role("treeitem", selected=True)).to_contain_text(text)
    expect(page.locator("#details .bubble").last).to_have_text(text)


def box_of(page, text):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return card(page, text).bounding_box()


def test_an_admin_finds_an_utterance_removes_its_subtree_and_restores_it(visit):
    project = make_project(branching=[1, 1])
    grow(project)
    label_all(project)
    _, reply, below = project.utterances.order_by("pk")
    project.utterances.filter(pk=reply.pk).update(text="<i>猫</i>")
    page = visit(project)
    page.get_by_role("searchbox").fill("猫")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="<i>猫</i>").click()
    expect_selected(page, "<i>猫</i>")
    expect(card(page, "猫")).to_contain_text("CM.S")
    expect(page.locator("#details")).to_contain_text(reply.author.pseudonym)

    page.get_by_role("button", name="Remove with its replies").click()
    expect(card(page, "猫")).to_contain_text("removed")
    expect(card(page, below.text)).to_contain_text("hidden")
    expect(card(page, "1 open slot")).to_be_visible()
    page.get_by_role("button", name="Restore with its replies").click()
    expect(page.get_by_text("Restored 2 utterances.")).to_be_visible()
    card(page, below.text).click()
    expect_selected(page, below.text)


def test_a_full_tree_loads_on_demand_and_keeps_few_elements_when_all_is_open(visit):
    project, ids = imported(full_tree(9_841))
    page = visit(project, f"/{ids[0]}")
    expect(page.locator("#shown")).to_have_text("13 shown")
    page.get_by_role("tree").focus()
    for key, row in [("Right", 1), ("Down", 2), *(("Right", row) for row in (7, 22, 67, 202, 607)), ("Left", 202)]:
        page.keyboard.press(f"Arrow{key}")
        expect(page.get_by_role("treeitem", selected=True)).to_contain_text(f"Line {row}.")
    expect(page).to_have_url(re.compile(f"/{ids[202]}$"))

    page.get_by_role("button", name="Open all").click()
    expect(page.locator("#shown")).to_have_text("9,841 shown", timeout=20_000)
    mark = box_of(page, "Line 202.")
    page.mouse.click(mark["x"], mark["y"])
    page.get_by_role("tree").press("Home")
    page.keyboard.press("End")
    expect_selected(page, "Line 3280.")
    assert 5 < page.get_by_role("treeitem").count() < 60
    page.keyboard.press("Home")
    page.keyboard.press("Enter")
    expect(page.locator("#shown")).to_have_text("1 shown")


def test_many_replies_to_one_utterance_arrive_in_parts(visit):
    project, ids = imported([None, *[0] * 450])
    page = visit(project, f"/{ids[0]}")
    for waiting in ["+250", "+50"]:
        expect(card(page, "Line 0.").locator(".toggle")).to_have_text(waiting)
        card(page, "Line 0.").locator(".toggle").click()
    expect(page.locator("#shown")).to_have_text("451 shown")


def test_a_dialogue_of_5000_turns_opens_at_its_end_and_can_be_continued(visit):
    project, ids = imported(line(5_000))
    page = visit(project, f"/{ids[-1]}")
    expect_selected(page, "Line 4999.")
    expect(card(page, "Line 4998.")).to_be_in_viewport()
    page.get_by_role("button", name="Have writers continue").click()
    expect(card(page, "2 open slots")).to_be_in_viewport(timeout=20_000)
    page.get_by_role("tree").press("Home")
    expect_selected(page, "Line 0.")


def test_the_mouse_and_keys_move_and_zoom_without_selecting(visit):
    project, ids = imported(full_tree(4))
    page = visit(project, f"/{ids[0]}")
    before = box_of(page, "Line 2.")
    page.mouse.move(before["x"] + 20, before["y"] + 20)
    page.mouse.down()
    page.mouse.move(before["x"] - 80, before["y"] + 70, steps=2)
    page.mouse.up()
    page.keyboard.press("Shift+ArrowLeft")
    moved = box_of(page, "Line 2.")
    assert (moved["x"] - before["x"], moved["y"] - before["y"]) == pytest.approx((20, 50), abs=1)
    page.mouse.wheel(0, 200)
    assert box_of(page, "Line 2.")["width"] < before["width"] * 0.7
    page.keyboard.press("0")
    assert box_of(page, "Line 2.") == before
    expect_selected(page, "Line 0.")


def test_fingers_select_and_pinch(visit):
    project, ids = imported(line(2))
    page = visit(project, f"/{ids[0]}", **PHONE)
    card(page, "Line 1.").tap()
    expect_selected(page, "Line 1.")
    before = box_of(page, "Line 1.")
    screen = page.context.new_cdp_session(page)
    for kind, reach in [("touchStart", 40), ("touchMove", 60)]:
        fingers = [{"x": 180 + side * reach, "y": before["y"]} for side in (-1, 1)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert box_of(page, "Line 1.")["width"] == pytest.approx(before["width"] * 1.5, abs=2)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_page_passes_axe_on_a_phone(visit, scheme):
    project = make_project(branching=[2, 1])
    grow(project)
    label_all(project)
    page = visit(project, color_scheme=scheme, **PHONE)
    base, faults = page.url, []
    for path in ["", "?q=line", "/corpus", f"/{project.utterances.latest('pk').pk}"]:
        page.goto(base + path, wait_until="networkidle")
        faults += [(path, fault["id"], fault["nodes"][0]["html"]) for fault in Axe().run(page).response["violations"]]
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    assert faults == []
