"""The playground's page, with models whose answers can be foretold."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from crowd.accounts.admins import owner, sign_in_link
from crowd.models import Endpoint
from tests.chat.stand_ins import add_model, outside_service, parrots
from tests.factories import make_project

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def visit(live_server, settings, new_page):
    settings.PUBLIC_URL = live_server.url
    project = make_project("talk")
    for recipe in ("acts", "topic", "dagm", "plato"):
        add_model(project, recipe, recipe)

    def signed_in_at(path, **options):
        page = new_page(base_url=live_server.url, **options)
        page.goto(sign_in_link(owner()))
        page.get_by_role("button", name="Sign in").click()
        page.goto(path)
        return page

    with parrots():
        yield signed_in_at


def say(page, text):
    expect(page.get_by_role("button", name="Send")).to_be_enabled()
    page.get_by_label("Your line").fill(text)
    page.keyboard.press("Enter")


def test_two_models_side_by_side_each_show_their_reasons(visit):
    page = visit("/p/talk/playground")
    page.get_by_label("Beside it").select_option("dagm")
    plato, dagm = (page.locator(f"[data-model={name}] .bubble") for name in ("plato", "dagm"))
    plato_why, dagm_why = page.locator(".why").nth(0), page.locator(".why").nth(1)
    expect(dagm_why).to_be_visible()
    page.wait_for_load_state()

    say(page, "<b>Hi</b>")
    expect(dagm).to_have_text(["<b>Hi</b>", "ask: <b>Hi</b>"])
    expect(dagm_why.get_by_role("button")).to_contain_text(["75%", "25%"])
    dagm_why.get_by_role("button", name="<b>tell</b>").click()
    expect(dagm).to_have_text(["<b>Hi</b>", "<b>tell</b>: <b>Hi</b>"])

    with page.expect_request(lambda request: "<b>tell</b>: <b>Hi</b>" in (request.post_data or "")):
        say(page, "anyway")
    expect(plato.last).to_have_text("<b>Hi</b> / <b>Hi</b> / anyway")
    expect(plato_why).to_contain_text("scored 0.100 against a threshold of 0.200, so the model read it alone")
    expect(plato_why.get_by_role("listitem").last).to_have_text("<i>again</i> again repeats itself60%")
    expect(dagm).to_have_count(4)

    page.reload()
    page.locator("[data-model=dagm]").get_by_role("button", name="Why?").first.click()
    expect(dagm_why).to_contain_text("The policy chose ask, and you chose <b>tell</b>.")
    expect(dagm_why.get_by_role("button").first).to_be_disabled()

    page.get_by_role("button", name="Start again").click()
    page.get_by_label("Your line").fill("にほん")
    page.get_by_label("Your line").dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    expect(page.locator(".bubble")).to_have_count(0)
    expect(page.get_by_label("Your line")).to_have_value("にほん")


def test_line_that_an_outside_endpoint_fails_to_answer_is_kept_for_another_try(visit, page_problems):
    with outside_service() as service:
        Endpoint.objects.create(name="big", url=service.url, model="big-1")
        service.status = 429
        page = visit("/p/talk/playground?model=outside/big")
        say(page, "Hello")
        expect(page.locator(".state")).to_contain_text("is busy, or its quota is spent")
        service.status = 200
        page.get_by_role("button", name="Try again").click()
        expect(page.locator(".bubble")).to_have_text(["Hello", "Good day."])
    assert (len(service.requests), "503" in page_problems.pop()) == (2, True)


def test_every_page_passes_axe_on_a_phone(visit):
    Endpoint.objects.create(name="big", url="http://127.0.0.1:8129/v1", model="big-1")
    make_project("empty")
    page = visit("/p/talk/playground?model=plato&beside=dagm", viewport={"width": 360, "height": 700})

    def check():
        assert [(fault["id"], fault["nodes"][0]["html"]) for fault in Axe().run(page).response["violations"]] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

    say(page, "Hi"), say(page, "anyway")
    expect(page.locator(".bubble")).to_have_count(8)
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        check()
    page.get_by_role("link", name="Classifiers").click()
    page.wait_for_load_state()
    page.get_by_role("textbox", name="Dialogue").fill("Lunch?\nanyway")
    expect(page.locator(".reading").last).to_contain_text("Changes the topic")
    check()
    for path in ("/endpoints", "/p/empty/playground"):
        page.goto(path)
        check()
