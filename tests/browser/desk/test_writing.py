import pytest
from playwright.sync_api import expect

from crowd.accounts.links import invite
from crowd.graph.removal import remove_utterances
from crowd.models import Worker
from crowd.projects.setup import change_project
from crowd.recruiting.consent import publish_consent
from crowd.work.tasks import next_task
from tests.factories import grow, let_time_pass, make_project, make_workers, write

ANSWER = "**/answer"


def written(project):
    return list(project.utterances.written().order_by("id").values_list("text", flat=True))


def send(page, text=None):
    if text:
        page.locator("#text").fill(text)
    with page.expect_response(ANSWER):
        page.locator("#text").press("Enter")
    expect(page.locator("#dock")).not_to_contain_class("busy")


def test_two_writers_in_one_browser_go_from_their_links_to_a_dialogue(live_server, page):
    project = make_project(branching=[1, 1], instructions="Be <i>kind</i>.")
    tabs = {"A": page, "B": page.context.new_page()}
    for role, tab in tabs.items():
        tab.goto(f"{live_server.url}/join/{invite(project, role)[0].token}")
        tab.get_by_role("button", name="Start").click()
        expect(tab.locator("#briefing")).to_contain_text("Be <i>kind</i>.")
    expect(page.locator("#reason")).to_contain_text("Waiting for the other speaker")

    tabs["B"].get_by_label("Write the next line as B").fill("<b>One</b>")
    tabs["B"].keyboard.press("Shift+Enter")
    tabs["B"].keyboard.type("two")
    send(tabs["B"])
    expect(tabs["B"].locator("#earned")).to_have_text("¥4")
    # The page also checks by itself, and may have hidden the button by now.
    page.get_by_role("button", name="Check now", include_hidden=True).dispatch_event("click")
    expect(page.locator("#chat .bubble")).to_have_text(["Opener 1?", "<b>One</b>\ntwo"])
    send(page, "Three")

    expect(page.locator("#reason")).to_contain_text("No work of this kind is open")
    assert written(project) == ["<b>One</b>\ntwo", "Three"]


def test_reloads_in_two_tabs_show_one_task_and_keep_the_draft(sit, page):
    project = make_project(topics=3)
    worker = sit(project)
    topic = page.locator("#topic").inner_text()
    page.keyboard.type("Half a sen")
    other = page.context.new_page()
    for tab in (other, page, other):
        tab.goto(page.url)
        expect(tab.locator("#text")).to_have_value("Half a sen")
        expect(tab.locator("#topic")).to_have_text(topic)
    assert worker.tasks.count() == 1

    send(page)
    send(other)
    expect(other.locator("#status")).to_contain_text("had already arrived")
    expect(other.locator("#text")).to_have_value("")
    assert written(project) == ["Half a sen"]


def test_enter_that_confirms_a_conversion_sends_nothing(sit, page):
    project = make_project(language="ja")
    sit(project)
    ime = page.context.new_cdp_session(page)
    ime.send("Input.imeSetComposition", {"text": "ねこ", "selectionStart": 2, "selectionEnd": 2})
    ime.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13})
    ime.send("Input.insertText", {"text": "猫"})
    page.locator("#text").dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    page.keyboard.insert_text("が好き")
    send(page)
    assert written(project) == ["猫が好き"]


def test_only_a_paste_is_flagged_and_all_are_paid(sit, page):
    project = make_project(topics=4, language="ja")
    worker = sit(project)
    page.keyboard.insert_text("貼り付け")
    for keys in ("ControlOrMeta+a", "ControlOrMeta+x", "ControlOrMeta+v"):
        page.keyboard.press(keys)
    page.reload()
    expect(page.locator("#text")).to_have_value("貼り付け")
    send(page)
    ime = page.context.new_cdp_session(page)
    ime.send("Input.imeSetComposition", {"text": "へんかん", "selectionStart": 4, "selectionEnd": 4})
    ime.send("Input.insertText", {"text": "変換"})
    send(page)
    page.keyboard.insert_text("予測入力")
    send(page)

    assert written(project) == ["貼り付け", "変換", "予測入力"]
    assert list(project.flags.values_list("reason", "utterance__text")) == [("pasted", "貼り付け")]
    assert Worker.objects.get(pk=worker.pk).earned == 12


def test_on_a_phone_enter_starts_a_line_and_the_button_sends(sit, new_page):
    phone = new_page(viewport={"width": 360, "height": 640}, is_mobile=True, has_touch=True)
    project = make_project(topics=2)
    sit(project, on=phone)
    phone.keyboard.type("One\ntwo")
    phone.get_by_role("button", name="Send").tap()
    expect(phone.locator("#status")).to_contain_text("Sent")
    expect(phone.locator("#text")).to_be_focused()
    assert written(project) == ["One\ntwo"]


def test_refused_reply_stays_in_the_box_with_the_reason_in_the_workers_language(sit, new_page, page_problems):
    page = new_page(locale="ja")
    sit(make_project(max_length=3), on=page)
    send(page, "🐈🐈🐈🐈")
    expect(page.locator("#status")).to_have_text("返答は 3 文字以内にしてください（現在 4 文字）。")
    expect(page.locator("#length")).to_have_text("4 / 3")
    expect(page.locator("#text")).to_have_value("🐈🐈🐈🐈")
    page_problems.clear()


def test_reply_written_offline_goes_when_the_connection_is_back(sit, page, page_problems):
    project = make_project()
    sit(project)
    page.context.set_offline(True)
    page.keyboard.type("From a tunnel\n")
    expect(page.locator("#status")).to_contain_text("cannot be reached")
    expect(page.locator("#text")).to_have_value("From a tunnel")
    page.context.set_offline(False)
    expect(page.locator("#status")).to_contain_text("Sent")
    assert written(project) == ["From a tunnel"]
    page_problems.clear()


def test_reload_after_a_lost_acknowledgement_reports_that_the_reply_had_arrived(sit, page, page_problems):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    project = make_project(topics=2)
    sit(project)
    page.route(ANSWER, lose_the_reply, times=1)
    page.keyboard.type("Did it go?\n")
    expect(page.locator("#status")).to_contain_text("cannot be reached")
    page.reload()
    expect(page.locator("#status")).to_contain_text("had already arrived")
    expect(page.locator("#earned")).to_have_text("¥4")
    expect(page.locator("#unsent")).to_be_empty()
    assert written(project) == ["Did it go?"]
    page_problems.clear()


def test_reply_that_is_being_edited_after_a_failure_is_not_sent_by_itself(sit, page, page_problems):
    project = make_project()
    page.clock.install()
    sit(project)
    page.route(ANSWER, lambda route: route.fulfill(status=502, body="Bad Gateway"), times=1)
    send(page, "First thought")
    page.keyboard.type(", and a sec")
    page.clock.run_for(60_000)
    page.keyboard.type("ond")
    send(page)
    assert written(project) == ["First thought, and a second"]
    page_problems.clear()


def test_draft_outlives_a_dead_link(sit, page, page_problems):
    project = make_project()
    worker = sit(project)
    worker.links.update(revoked=True)
    send(page, "Still here")
    expect(page.locator("#status")).to_contain_text("Your link no longer works")
    sit(project, worker)
    expect(page.locator("#text")).to_have_value("Still here")
    send(page)
    assert written(project) == ["Still here"]
    page_problems.clear()


def test_late_reply_is_told_and_paid(sit, page):
    project = make_project(branching=[1])
    page.clock.install()
    sit(project)
    page.clock.fast_forward((project.lease_seconds + 5) * 1000)
    expect(page.locator("#status")).to_contain_text("time for this task has run out")
    let_time_pass(project)
    write(make_workers(project, "B")[0], "Quicker")
    send(page, "Slower")
    expect(page.locator("#status")).to_contain_text("You are still paid")
    expect(page.locator("#earned")).to_have_text("¥4")
    assert written(project) == ["Quicker"]


def test_draft_of_a_lapsed_task_is_offered_beside_the_new_task(sit, page):
    project = make_project(topics=2, branching=[1])
    sit(project)
    first_topic = page.locator("#topic").inner_text()
    page.keyboard.type("For the first topic")
    let_time_pass(project)
    rival = make_workers(project, "B")[0]
    assert next_task(rival, "write").task["topic"] == first_topic

    page.reload()
    expect(page.locator("#unsent")).to_contain_text("For the first topic")
    expect(page.locator("#text")).to_have_value("")
    let_time_pass(project)
    page.get_by_role("button", name="Go back to it").click()
    expect(page.locator("#topic")).to_have_text(first_topic)
    send(page)

    assert list(project.utterances.written().values_list("topic__name", "text")) == [
        (first_topic, "For the first topic")
    ]
    expect(page.locator("#unsent")).to_be_empty()


def test_task_in_hand_is_finished_and_paid_after_the_project_closes(sit, page):
    project = make_project(topics=2)
    sit(project)
    change_project(project, state="paused")
    send(page, "Just in time")
    expect(page.locator("#reason")).to_contain_text("closed for now")
    expect(page.locator("#earned")).to_have_text("¥4")


def test_reply_is_paid_though_its_ancestor_was_removed_meanwhile(sit, page):
    project = make_project()
    sit(project)
    remove_utterances(project, [project.utterances.get().pk])
    send(page, "Into the void")
    expect(page.locator("#earned")).to_have_text("¥4")


def test_skipped_task_is_not_offered_again_and_a_double_click_skips_one(sit, page):
    project = make_project(topics=2, branching=[1])
    worker = sit(project)
    first_topic = page.locator("#topic").inner_text()
    page.keyboard.type("Never mind")
    page.get_by_role("button", name="Skip").dblclick(delay=150)
    expect(page.locator("#topic")).not_to_have_text(first_topic)
    assert sorted(worker.tasks.values_list("state", flat=True)) == ["held", "skipped"]
    page.get_by_role("button", name="Skip").click()
    expect(page.locator("#reason")).to_contain_text("need other people")
    expect(page.locator("#unsent")).to_be_empty()


def pause(project, worker):
    change_project(project, state="paused")
    return lambda: change_project(project, state="open")


def reach_cap(project, worker):
    Worker.objects.filter(pk=worker.pk).update(max_tasks=0)
    return lambda: Worker.objects.filter(pk=worker.pk).update(max_tasks=1)


def hold_all(project, worker):
    next_task(make_workers(project, "B")[0], "write")
    return lambda: let_time_pass(project)


def fill(project, worker):
    grow(project)
    return lambda: remove_utterances(project, [project.utterances.written().get().pk])


@pytest.mark.parametrize(
    ("cause", "words"),
    [(pause, "closed for now"), (reach_cap, "reached your limit"), (hold_all, "Others are on"), (fill, "No work of")],
)
def test_wait_names_its_cause_and_ends_by_itself(sit, page, cause, words):
    project = make_project(branching=[1])
    worker = make_workers(project, "B")[0]
    undo = cause(project, worker)
    page.clock.install()
    sit(project, worker)
    expect(page.locator("#reason")).to_contain_text(words)
    undo()
    page.clock.run_for(35_000)
    expect(page.locator("#text")).to_be_focused()


def test_changing_language_in_mid_task_keeps_the_draft_and_the_dialogues_language(sit, page):
    sit(make_project(language="ja"))
    page.keyboard.insert_text("書きかけ")
    page.locator(".languages summary").click()
    page.get_by_role("button", name="简体中文").click()
    expect(page.get_by_role("button", name="发送")).to_be_visible()
    expect(page.locator("#text")).to_have_value("書きかけ")
    for element in ("#text", "#topic", "#chat .bubble"):
        expect(page.locator(element)).to_have_attribute("lang", "ja")


def test_report_reaches_the_admin_and_leaves_the_task_in_hand(sit, page):
    project = make_project()
    worker = sit(project)
    page.keyboard.type("Unsent")
    page.get_by_role("button", name="Report").click()
    page.locator("#note").fill("Rude")
    page.get_by_role("button", name="Send report").click()
    expect(page.locator("#status")).to_contain_text("Reported")
    expect(page.locator("#text")).to_have_value("Unsent")
    assert list(project.flags.values_list("utterance__text", "reporter", "detail")) == [
        ("Opener 1?", worker.pk, "Rude")
    ]


def test_a_new_consent_text_waits_for_the_reply_in_hand(sit, page):
    project = make_project(topics=2)
    sit(project)
    publish_consent(project, "New terms")
    page.locator("#text").fill("Nearly done")
    page.locator("#text").press("Enter")
    expect(page.get_by_text("New terms")).to_be_visible()
    assert written(project) == ["Nearly done"]
