"""The main job in a browser, on a real installation: from links to a kappa report, a download and a finished job."""

import json

from playwright.sync_api import expect

TOPICS = 3
SLOW = 180_000


def invite(admin, role, count=1):
    admin.get_by_role("link", name="People").click()
    admin.get_by_label("Role").select_option(role)
    admin.get_by_label("How many people").fill(str(count))
    admin.get_by_role("button", name="Make links").click()
    links = admin.locator("code", has_text="/join/")
    expect(links).to_have_count(count)
    return links.all_inner_texts()


def join(page, link):
    page.goto(link)
    page.get_by_role("button", name="Start").click()
    return page


def send(page, earned):
    page.keyboard.press("Enter")
    expect(page.locator("#earned")).to_have_text(f"¥{earned}")


def test_two_writers_and_three_annotators_lead_to_a_report_a_download_and_a_model(installation, new_page):
    admin, person = new_page(), new_page(viewport={"width": 360, "height": 700})
    admin.goto(installation.run("admin_link").stdout.strip())
    admin.get_by_role("button", name="Sign in").click()
    admin.goto(f"{installation.url}/new")
    for name, value in {"slug": "main-job", "depth": "2", "branching": "1"}.items():
        admin.locator(f"[name={name}]").fill(value)
    admin.get_by_role("button", name="Create").click()
    admin.get_by_role("link", name="Pick starter topics").click()
    for index in range(TOPICS):
        admin.locator("[name=topics]").nth(index).check()
    admin.get_by_role("button", name="Add the ticked topics").click()

    for role in "BA":
        join(person, *invite(admin, role))
        for number in range(1, TOPICS + 1):
            person.locator("#text").fill(f"{role} says {number}")
            send(person, 4 * number)

    admin.get_by_role("link", name="Agreement").click()
    admin.get_by_role("button", name="Open", exact=True).click()
    # The third annotator differs on each dialogue's last turn.
    for link, keys in zip(invite(admin, "annotator", 3), ["231", "231", "237"], strict=True):
        join(person, link)
        for number in range(1, TOPICS + 1):
            expect(person.locator("#labelled-count")).to_contain_text("0")
            person.keyboard.type(keys)
            send(person, 3 * number)

    # Raters agree 7/9 of the time, and would by chance (9 + 9 + 4 + 1)/81 of it: kappa is 40/58.
    admin.get_by_role("link", name="Agreement").click()
    expect(admin.locator(".stats").first).to_contain_text("0.6897")

    admin.get_by_role("link", name="Export", exact=True).click()
    with admin.expect_download() as download:
        admin.locator("[formaction$='/paths'][value=jsonl]").click()
    paths = [json.loads(line) for line in download.value.path().read_text().splitlines()]
    assert [path["acts"] for path in paths] == [["CM.Q", "CM.A", "CM.S"]] * TOPICS
    assert sorted(path["utterances"][1] for path in paths) == ["B says 1", "B says 2", "B says 3"]

    admin.get_by_role("link", name="Training").click()
    admin.locator("[name=preset][value=tiny]").check()
    admin.get_by_role("button", name="Start training").click()
    expect(admin.get_by_role("heading", name="On the test split")).to_be_visible(timeout=SLOW)
    expect(admin.locator(".stats")).to_contain_text("Accuracy")
    assert installation.json("audit", "main-job")["breaches"] == []
