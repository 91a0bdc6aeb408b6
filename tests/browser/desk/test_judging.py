from playwright.sync_api import expect

from crowd.labelling.offers import open_judging
from tests.factories import grow, make_project


def dialogue_to_judge(depth=2, **settings):
    project = make_project(branching=[1] * depth, **settings)
    grow(project)
    open_judging(project, "label")
    open_judging(project, "review")
    return project


def choices(project, question="act"):
    return list(project.judgments.filter(question=question).order_by("utterance").values_list("choice", flat=True))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def send(page):
    press(page, "Enter")
    expect(page.locator("#status")).to_contain_text("Sent")


def test_one_key_labels_each_utterance_and_any_can_be_corrected_before_sending(sit, page):
    project = dialogue_to_judge()
    sit(project, "annotator")
    press(page, "2", "1", "Backspace", "3", "1", "ArrowUp", "ArrowUp", "ArrowUp", "5")
    expect(page.locator(".chip")).to_have_text(["CS.Q", "CM.A", "CM.S"])
    page.locator("#chat .bubble").last.click()
    page.get_by_role("button", name="O Other").click()
    assert choices(project) == []
    send(page)
    assert choices(project) == ["CS.Q", "CM.A", "O"]
    expect(page.locator("#earned")).to_have_text("¥3")


def test_unfinished_labels_are_not_sent_and_survive_a_reload(sit, page):
    project = dialogue_to_judge()
    sit(project, "annotator")
    press(page, "2", "ArrowDown", "4")
    page.get_by_role("button", name="Send").click()
    expect(page.locator("#status")).to_contain_text("Label every utterance")
    page.reload()
    expect(page.locator(".chip")).to_have_text(["CM.Q", "No label yet", "CS.S"])
    press(page, "3")
    send(page)
    assert choices(project) == ["CM.Q", "CM.A", "CS.S"]


def test_digits_do_not_label_during_a_conversion_in_a_dialog_or_with_a_modifier(sit, page):
    sit(dialogue_to_judge(), "annotator")
    for key in ({"isComposing": True}, {"keyCode": 229}, {"ctrlKey": True}):
        page.locator("#task").dispatch_event("keydown", {"key": "1", **key})
    press(page, "?", "1")
    expect(page.get_by_role("dialog")).to_contain_text("Example: “Thanks, see you tomorrow!”")
    press(page, "Escape", "2")
    expect(page.locator(".chip")).to_have_text(["CM.Q", "No label yet", "No label yet"])


def test_each_of_42_acts_has_a_key_and_can_be_found_by_name(sit, page):
    names = [f"act-{number}" for number in range(42, 0, -1)]
    project = dialogue_to_judge(depth=1, own_acts=[{"name": name} for name in names])
    sit(project, "annotator")
    keys = page.locator(".act").evaluate_all("acts => acts.map(act => act.ariaKeyShortcuts)")
    chosen = []
    for key in keys:
        press(page, key)
        chosen.append(page.evaluate("document.querySelector('.chip').textContent"))
        press(page, "ArrowUp")
    assert chosen == names

    page.keyboard.type("/ACT-4\n/t-17\n")
    send(page)
    assert choices(project) == ["act-4", "act-17"]


def test_writer_who_judges_switches_to_review_and_names_the_first_bad_utterance(sit, page):
    project = dialogue_to_judge()
    sit(project, "A", judges=True)
    page.get_by_role("button", name="Review").click()
    page.get_by_label("First problem").nth(1).check()
    page.get_by_label("It makes no sense here").check()
    page.reload()
    expect(page.get_by_label("First problem").nth(1)).to_be_checked()
    press(page, "1")
    send(page)
    assert (choices(project, "quality"), choices(project, "interest")) == (["fine", "nonsense"], ["0"])

    page.get_by_role("button", name="Label").click()
    expect(page.locator(".chip")).to_have_count(3)


def test_fine_dialogue_is_reviewed_with_two_keys(sit, page):
    project = dialogue_to_judge()
    sit(project, "annotator", query="?kind=review")
    press(page, "3")
    send(page)
    assert (choices(project, "quality"), choices(project, "interest")) == (["fine"] * 3, ["2"])
