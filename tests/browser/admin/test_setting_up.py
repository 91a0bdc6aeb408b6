import csv

import pytest
from playwright.sync_api import expect

from crowd.accounts.admins import owner, sign_in_link
from crowd.models import Project

pytestmark = pytest.mark.django_db(transaction=True)


def test_an_admin_goes_from_a_sign_in_link_to_a_writer_at_work(live_server, settings, new_page):
    settings.PUBLIC_URL = live_server.url
    admin = new_page(permissions=["clipboard-read", "clipboard-write"])
    admin.goto(sign_in_link(owner()))
    admin.get_by_role("button", name="Sign in").click()
    admin.get_by_role("link", name="New project").click()
    admin.get_by_label("Short name").fill("talk")
    admin.get_by_label("Language of the dialogues").fill("ja")
    admin.get_by_label("Instructions").fill("One\nTwo")
    admin.get_by_label("Pay per reply").fill("0.5")
    admin.get_by_role("button", name="Create the project").click()
    expect(admin.get_by_text("0.5 cannot be paid in JPY")).to_be_visible()
    admin.get_by_label("Currency").fill("EUR")
    admin.get_by_role("button", name="Create the project").click()

    admin.get_by_role("link", name="Pick starter topics").click()
    admin.get_by_label("猫派ですか").check()
    admin.get_by_role("button", name="Add the ticked topics").click()
    admin.get_by_role("link", name="Invite writers").click()
    admin.get_by_role("button", name="Make links").click()
    admin.get_by_role("button", name="Copy all").click()
    expect(admin.get_by_role("button", name="Copied")).to_be_visible()
    copied = admin.evaluate("navigator.clipboard.readText()").splitlines()
    with admin.expect_download() as download:
        admin.get_by_role("link", name="Download CSV").click()
    rows = csv.DictReader(download.value.path().read_text().splitlines())
    assert [(row["role"], row["url"]) for row in rows] == [("B", url) for url in copied]

    project = Project.objects.get()
    assert (project.language, project.instructions, project.pay_write, len(copied)) == ("ja", "One\nTwo", 50, 3)
    writer = new_page()
    writer.goto(copied[0])
    writer.get_by_role("button", name="Start").click()
    expect(writer.get_by_text("猫派ですか、それとも犬派ですか？", exact=True)).to_be_visible()
