from django.conf import settings
from playwright.sync_api import expect

from crowd.web import recent
from tests.factories import grow, label_all, make_project, signed_in


def test_an_admin_reads_a_large_projects_report_and_settles_a_dispute(live_server, client, page, monkeypatch):
    monkeypatch.setattr(recent, "SMALL_PROJECT", 1)
    project = make_project(branching=[1])
    grow(project)
    label_all(project, lambda annotator, turn: "CM.Q" if turn["speaker"] == "A" else ["CM.A", "CM.A", "O"][annotator])
    cookie = signed_in(client).cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])

    page.goto(f"{live_server.url}/p/{project.slug}/agreement")
    expect(page.get_by_role("heading", name="Agreement is moderate")).to_be_visible(timeout=30_000)
    expect(page.get_by_text("3 of 3 tasks done")).to_be_visible()

    page.get_by_role("link", name="Disputes").click()
    page.get_by_label("gold item").check()
    page.get_by_role("button", name="Rule O").click()
    expect(page.get_by_text("Ruled O")).to_be_visible()
    assert list(project.rulings.values_list("utterance__depth", "act", "gold")) == [(1, "O", True)]

    page.get_by_role("button", name="Withdraw").click()
    expect(page.get_by_text("No ruling")).to_be_visible()
    assert not project.rulings.exists()
