"""What holds for all of the workers' pages: they are light, fit a phone and pass axe-core."""

from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from crowd.accounts.links import invite
from crowd.labelling.offers import open_judging
from crowd.models import Entry
from crowd.recruiting.consent import publish_consent
from crowd.recruiting.entrances import entrance_url, open_entrances
from crowd.recruiting.qualification import set_qualification
from crowd.writing.openers import add_openers
from tests.factories import grow, make_project, make_workers, write

PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
AXE = Axe()


def busy_project(**settings):
    """A project with work of every kind, and a word too long for a phone's line."""
    project = make_project(branching=[1, 1], **settings)
    write(make_workers(project, "B")[0], "long" * 40)
    grow(project)
    open_judging(project, "label")
    open_judging(project, "review")
    return project


def faults_of(page):
    faults = [(fault["id"], fault["nodes"][0]["html"]) for fault in AXE.run(page).response["violations"]]
    if page.evaluate("document.documentElement.scrollWidth") > PHONE["viewport"]["width"]:
        faults.append("wider than the phone")
    return faults


def tour(page, site):
    """Take one person through every page that a worker can see, stopping at each."""
    project = busy_project(instructions="Be yourself.", exit_questionnaire=True)
    add_openers(project, [("Pets", "Cat or dog?")])
    publish_consent(project, "Your words will be published.")
    set_qualification(project, [{"prompt": "Which is a pet?", "choices": ["Cat", "Car"], "answer": "Cat"}])
    entrance = site + urlsplit(entrance_url(open_entrances(project, "one_use", role="B", judges=True)[0])).path

    page.goto(f"{site}/join/{invite(project, 'A')[0].token}")
    yield "personal link"
    page.goto(entrance)
    yield "one-use link"
    page.locator("button.primary").click()
    page.wait_for_url("**/consent")
    yield "consent"
    page.locator("button.primary").click()
    page.get_by_label("Cat").check()
    yield "qualification"
    page.locator("button.primary").click()
    page.locator("#text").fill("Cat.")
    desk = page.url.split("?")[0]
    yield "write"
    page.locator("[data-opens=report]").click()
    yield "report"
    page.keyboard.press("Escape")
    page.locator("#write button").click()
    expect(page.locator("#idle")).to_be_visible()
    page.locator(".languages summary").click()
    yield "no task, with the list of languages"
    page.locator(".languages summary").click()
    page.locator("#kinds [value=label]").click()
    page.locator(".act").first.click()
    yield "label"
    page.locator("[data-opens=definitions]").click()
    yield "definitions"
    page.keyboard.press("Escape")
    page.locator("#kinds [value=review]").click()
    page.locator("label.chip").first.click()
    yield "review"
    worker = project.workers.get(links__visit__isnull=False)
    for reason, amount in (("bonus", 5), ("withheld", -1)):
        Entry.objects.create(project=project, worker=worker, reason=reason, amount=amount, note="A reason")
    page.goto(desk + "earnings")
    yield "earnings"
    page.goto(desk + "finish")
    yield "finish"
    page.context.clear_cookies()
    for name, url in {"signed out": desk, "used link": entrance, "dead link": f"{site}/join/none"}.items():
        page.goto(url)
        yield name


@pytest.mark.parametrize(("language", "scheme"), [("en", "light"), ("ja", "dark"), ("zh-hans", "light")])
def test_every_page_passes_axe_on_a_phone(live_server, new_page, page_problems, language, scheme):
    page = new_page(locale=language, color_scheme=scheme, reduced_motion="reduce", **PHONE)
    found = {}
    for name in tour(page, live_server.url):
        assert page.locator("html").get_attribute("lang") == language
        if faults := faults_of(page):
            found[name] = faults
    assert found == {}
    page_problems[:] = [problem for problem in page_problems if "status of 40" not in problem]


def test_heaviest_desk_loads_under_100_kb_uncompressed(sit, new_page):
    page = new_page(locale="ja")
    responses = []
    page.on("response", lambda response: responses.append(response))
    sit(busy_project(), "A", judges=True, on=page, query="?kind=label")
    assert 20_000 < sum(len(response.body()) for response in responses) < 100_000


def test_last_line_of_a_long_dialogue_stays_above_the_composer_when_the_keyboard_opens(sit, new_page):
    project = make_project(branching=[1] * 8)
    writers = make_workers(project, "B") + make_workers(project, "A")
    for turn in range(6):
        write(writers[turn % 2], f"Turn {turn} takes several lines on the narrow screen of a telephone.")
    page = new_page(**PHONE)
    sit(project, on=page)
    for height in (640, 340):
        page.set_viewport_size({"width": 360, "height": height})
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        line, dock = page.locator("#chat .bubble").last.bounding_box(), page.locator("#dock").bounding_box()
        assert 0 < line["y"] < line["y"] + line["height"] <= dock["y"] + 1  # Scrolling is by whole pixels.
