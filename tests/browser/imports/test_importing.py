from django.conf import settings
from playwright.sync_api import expect

from tests.factories import make_project, signed_in
from tests.files import save

# An import runs at low priority, so a busy machine makes it wait.
PATIENCE_MS = 90_000


def test_an_admin_mends_a_file_previews_it_and_imports_it(live_server, client, page, tmp_path):
    project = make_project(topics=0)
    cookie = signed_in(client).cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])
    page.goto(f"{live_server.url}/p/{project.slug}/imports")

    def preview(content):
        page.get_by_label("File", exact=True).set_input_files(save(tmp_path, content))
        page.get_by_role("button", name="Preview").click()
        page.locator("[role=alert], form.card h2").first.wait_for(timeout=PATIENCE_MS)

    preview("id,parent_id,text\n1,,Hi\n2,3,Hello\n")
    expect(page.get_by_role("alert")).to_contain_text("Row 3: no utterance has the id '3'")

    preview("id;parent_id;text;act\n1;;<b>Hi</b>;items\n2;1;Hello;\n")
    expect(page.get_by_role("heading", name="Ready to add 2 utterances and 1 label.")).to_be_visible()
    expect(page.locator(".bubble")).to_have_text(["<b>Hi</b>", "Hello"])
    assert not project.utterances.exists()

    page.get_by_role("button", name="Import").click()
    page.get_by_text("Added 2 utterances and 1 label.").wait_for(timeout=PATIENCE_MS)
    expect(page.get_by_role("link", name="<b>Hi</b>")).to_be_visible()
    assert project.utterances.count() == 2
