"""From the demo project to a chat with a real model, on a real installation."""

import re
import signal
from concurrent.futures import ThreadPoolExecutor

import openai
from playwright.sync_api import expect

from crowd.hosting.children import MARK
from crowd.hosting.processes import find_processes

SLOW = 240_000


def model_process_of(installation):
    (process,) = find_processes(lambda each: each.environ().get(MARK) == f"model process of {installation.home}")
    return process


def test_newcomer_trains_and_chats_and_a_killed_model_process_loses_no_line(installation, page, page_problems):
    page.goto(installation.python("from crowd.demo.seed import seed_demo; print(seed_demo()[0][1])").strip())
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("link", name="Small talk").click()
    page.get_by_role("link", name="Have a first chat").click()
    page.get_by_role("button", name="Train a small model").click()
    expect(page.get_by_text("Do not expect sense")).to_be_visible(timeout=SLOW)
    expect(page.locator(".notice.warning")).to_contain_text(re.compile(r"learnt from only 1?\d\d replies"))
    page.wait_for_load_state()

    page.get_by_label("Your line").fill("Do you have a pet?")
    page.keyboard.press("Enter")
    expect(page.locator(".bubble")).to_have_count(2, timeout=SLOW)
    expect(page.locator(".ranking [data-text]").first).to_have_text(page.locator(".bubble").last.inner_text())

    # Stopped first, so that it dies with the line in its hands.
    process = model_process_of(installation)
    process.send_signal(signal.SIGSTOP)
    page.get_by_label("Your line").fill("I like trains.")
    with page.expect_request("**/reply"):
        page.keyboard.press("Enter")
    process.kill()
    expect(page.locator(".state")).to_contain_text("Your line is kept")

    # These ten meet a process that is down, and then one that is loading.
    client = openai.OpenAI(base_url=f"{installation.url}/v1", api_key=installation.run("api_token").stdout.strip())
    model = next(model.id for model in client.models.list() if model.owned_by == "demo")
    create = client.with_options(max_retries=20).chat.completions.create
    asked = {"model": model, "messages": [{"role": "user", "content": "Do you have a pet?"}]}
    with ThreadPoolExecutor(10) as pool:
        replies = set(pool.map(lambda _: create(**asked).choices[0].message.content, range(10)))
    streamed = "".join(chunk.choices[0].delta.content or "" for chunk in create(**asked, stream=True))

    expect(page.locator(".bubble")).to_have_count(4, timeout=SLOW)
    lines = page.locator(".bubble").all_text_contents()
    assert (lines[::2], replies, streamed) == (["Do you have a pet?", "I like trains."], {lines[1]}, lines[1])
    expect(page.locator(".why")).to_contain_text("against a threshold of")
    page_problems[:] = [problem for problem in page_problems if "503" not in problem]
