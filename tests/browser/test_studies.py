"""Every protocol in a browser, on a real installation with a trained model. The raters are simulated."""

import csv
import json
import re
import signal
import time
import zlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import numpy as np
import psutil
import pytest
from playwright.sync_api import Error, expect
from scipy import stats
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from dialoguegraph.writing.tables import save_table
from tests.training.corpora import make_corpus

SLUG = "studied"
PAY_RATING, PAY_CHAT = 3, 50
SLOW = 120_000
READ_DIALOGUES = """cards => cards.map(card => ({
    lines: [...card.querySelectorAll(".bubble")].map(bubble => bubble.textContent),
    asked: [...card.querySelectorAll(".score")].map(score => [score.dataset.target, score.dataset.question]),
}))"""


@pytest.fixture(scope="module")
def api(installation):
    """The admin API of a new project."""
    headers = {"Authorization": f"Bearer {installation.run('api_token').stdout.strip()}"}
    projects = f"{installation.url}/api/v1/projects"
    hooks = {"response": [httpx.Response.raise_for_status]}
    with httpx.Client(base_url=f"{projects}/{SLUG}", headers=headers, event_hooks=hooks, timeout=SLOW / 1000) as client:
        client.post(projects, json={"slug": SLUG, "pay_rating": PAY_RATING, "pay_chat": PAY_CHAT})
        yield client


@pytest.fixture(scope="module")
def training(installation, api):
    """The model's name, to come: the browser starts meanwhile."""

    def train():
        path = installation.folder / "studied.parquet"
        save_table(make_corpus().utterances.select(["id", "parent_id", "text", "topic", "split"]), path)
        installation.run("import_dialogues", SLUG, path)
        brief = ["steps=8", "validations=1", "latents=4"]
        return installation.json("train", SLUG, "plato", "--preset", "tiny", "--wait", "--set", *brief)["model"]

    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(train)


@pytest.fixture
def page(new_page):
    """Everyone takes turns at one small window, as each further one takes seconds."""
    page = new_page(viewport={"width": 360, "height": 480}, reduced_motion="reduce")
    page.context.set_default_timeout(SLOW)
    return page


class Rater:
    """Works the page by keyboard, and keeps its own record of what it saw, did and should earn."""

    def __init__(self, page, invitation, taste):
        self.page, self.taste, self.pseudonym = page, taste, invitation["worker"]
        self.due, self.received, self.token = 0, [], invitation["token"]
        self.desk = invitation["url"].replace(f"join/{self.token}", f"w/{SLUG}/{self.pseudonym}/")
        page.context.add_cookies([{"name": "worker", "value": self.token, "url": self.desk}])
        page.on("requestfinished", self.overhear)

    def overhear(self, request):
        if self.token in request.headers.get("authorization", ""):
            # The page may have been left meanwhile.
            with suppress(Error):
                self.received.append(request.response().text())

    def sit(self):
        self.page.goto(self.desk)

    def score(self, line, question):
        """Raters mostly agree."""
        slips = zlib.crc32(f"{self.taste} {line} {question}".encode()) % 4 == 0
        return (zlib.crc32(f"{line} {question}".encode()) + slips) % 3

    def hand_in(self, pay):
        self.due += pay
        self.received.append(self.page.content())
        self.page.keyboard.press("Enter")
        expect(self.page.locator("#earned")).to_have_text(f"¥{self.due:,}", timeout=SLOW)

    def rate(self):
        """Returns each dialogue's lines, the context's first, with its (question, score) in order."""
        expect(self.page.locator("#rate")).to_be_visible(timeout=SLOW)
        context = self.page.locator("#chat .bubble:visible").all_text_contents()
        seen, pay = {}, 0
        for card in self.page.locator(".rated").evaluate_all(READ_DIALOGUES):
            lines = (*context, *card["lines"])
            seen[lines] = [(asked, self.score((lines, index), asked)) for index, (_, asked) in enumerate(card["asked"])]
            pay += PAY_RATING * sum(asked in ("quality", "coherence") for _, asked in card["asked"])
        self.page.keyboard.type("".join(str(score) for scores in seen.values() for _, score in scores))
        self.hand_in(pay)
        return seen

    def say(self, text):
        self.page.locator("#line").fill(text)
        self.page.keyboard.press("Enter")

    def lines(self, count):
        bubbles = self.page.locator("#chat > :not(.typing) .bubble")
        expect(bubbles).to_have_count(count, timeout=SLOW)
        return tuple(bubbles.all_text_contents())

    def chat(self, patience):
        """Talk with both models, giving up on each after its number of lines. Returns the dialogues."""
        seen = []
        for number, most in enumerate(patience, start=1):
            expect(self.page.locator("#chat-number")).to_have_text(str(number), timeout=SLOW)
            lines = self.lines(1)
            while self.page.locator("#line").is_visible() and len(lines) < 2 * most:
                self.say(f"do you like {['soup', 'trains'][len(lines) // 2 % 2]} and plums {len(seen)} ?")
                lines = self.lines(len(lines) + 2)
            if self.page.locator("#give-up").is_visible():
                self.page.locator("#give-up").click()
            seen.append(lines)
            expect(self.page.locator("#chat-over .primary:visible")).to_be_focused(timeout=SLOW)
            if number < len(patience):
                self.page.keyboard.press("Enter")
        self.hand_in(PAY_CHAT * len(patience))
        return seen


def invite_raters(api, pages):
    invitations = api.post("invitations", json={"role": "rater", "count": len(pages)}).json()
    return [Rater(page, each, taste) for taste, (page, each) in enumerate(zip(pages, invitations, strict=True))]


class Study:
    def __init__(self, api, number):
        self.api, self.path = api, f"studies/{number}"

    @classmethod
    def create(cls, api, protocol, models, **numbers):
        return cls(
            api, api.post("studies", json={"protocol": protocol, "models": models, "seed": 7, **numbers}).json()["id"]
        )

    def open(self):
        while (study := self.api.get(self.path).json())["progress"]["preparing"]:
            time.sleep(0.2)
        assert study["problem"] == ""
        self.api.patch(self.path, json={"open": True})

    def show(self, page):
        page.goto(f"{self.api.base_url}{self.path}".replace("api/v1/projects", "p"))

    def fetch(self, name):
        return self.api.get(f"{self.path}/{name}").content.decode("utf-8-sig").splitlines()

    def dialogues(self):
        """For each model, each item's lines."""
        found = defaultdict(dict)
        for row in map(json.loads, self.fetch("dialogues.jsonl")):
            found[row["model"]][row["item_id"]] = (*row["context"], *row["lines"])
        return found


def check_table(page, study, table, values, **more):
    """Compare the CSV and the page with SciPy. `values` has each model's value for each item."""
    rows = csv.DictReader(study.fetch("results.csv"))
    reported = {(row["table"], row["name"], row["other"], row["figure"]): row["value"] for row in rows}
    expected = {(table, model, "", name): value for name, each in more.items() for model, value in each.items()}
    for model, own in values.items():
        expected[table, model, "", "mean"] = np.mean(own)
        expect(page.locator(f"#{table} table").first).to_contain_text(f"{np.mean(own):.2f}")
        if np.ptp(own) > 1e-9:
            low, high = stats.ttest_1samp(own, 0).confidence_interval()
            expected[table, model, "", "low"] = max(low, 0)
            expected[table, model, "", "high"] = high if table == "length" else min(high, 2)
    pairs = {key[1:3] for key in reported if key[0] == f"{table}_tests"}
    assert len(pairs) == len(values) * (len(values) - 1) // 2
    for first, second in pairs:
        varies = np.ptp(np.subtract(values[first], values[second])) > 1e-9
        p = stats.ttest_rel(values[first], values[second]).pvalue if varies else np.nan
        expected[f"{table}_tests", first, second, "p"] = p
    assert {key: float(reported[key] or "nan") for key in expected} == pytest.approx(expected, nan_ok=True)


def rate_and_check(page, study, raters, items, questions):
    records = []
    for rater in raters:
        rater.sit()
        records.append({lines: scores for _ in range(items) for lines, scores in rater.rate().items()})
    study.show(page)
    expect(page.get_by_role("heading", level=1)).to_contain_text("Finished")
    dialogues = study.dialogues()
    for question in questions:
        # For each model: items by lines by raters.
        grids = {
            model: np.array(
                [[[s for asked, s in seen[lines] if asked == question] for seen in records] for lines in own.values()]
            ).transpose(0, 2, 1)
            for model, own in dialogues.items()
        }
        with np.errstate(invalid="ignore"):
            kappas = {m: fleiss_kappa(aggregate_raters(grid.reshape(-1, len(raters)))[0]) for m, grid in grids.items()}
        shares = {f"share_{s}": {model: np.mean(grid == s) for model, grid in grids.items()} for s in range(3)}
        means = {model: grid.mean(axis=(1, 2)) for model, grid in grids.items()}
        check_table(page, study, question, means, kappa=kappas, **shares)


def check_pay_and_blindness(api, raters):
    ledger = list(map(json.loads, api.get("tasks.jsonl").text.splitlines()))
    for rater in raters:
        assert sum(task["pay"] for task in ledger if task["worker"] == rater.pseudonym) == rater.due > 0
        assert any('"expires_at"' in text for text in rater.received)
        assert [text for text in rater.received if "plato" in text or "switch" in text] == []
    assert api.get("audit").json()["breaches"] == []


def test_each_protocol_gives_the_results_and_pay_that_the_raters_own_records_do(training, installation, api, page):
    page.goto(installation.run("admin_link").stdout.strip())
    page.get_by_role("button", name="Sign in").click()
    raters = invite_raters(api, [page] * 3)
    models = [training.result(), f"{training.result()}:no-switch"]

    page.goto(f"{installation.url}/p/{SLUG}/studies/new")
    for model in models:
        page.locator(f"[value='{model}']").check()
    page.get_by_label("Include the human reply").check()
    page.locator("[name=items]").fill("3")
    page.locator("[name=seed]").fill("7")
    page.get_by_role("button", name="Prepare the study").click()
    page.wait_for_url(re.compile(r"/\d+$"))
    replies = Study(api, page.url.split("/")[-1])
    self_chat = Study.create(api, "self-chat", models, items=2, turns=2, raters=2)
    human_chat = Study.create(api, "human-chat", models, items=2, turns=1, raters=2)
    engagement = Study.create(api, "engagement", models, items=2, turns=2)
    page.get_by_role("button", name="Open to raters").click()
    page.get_by_role("button", name="Pause").wait_for()
    rate_and_check(page, replies, raters, 3, ["quality"])

    of_dialogues = ["coherence", "informativeness", "engagingness", "humanness"]
    self_chat.open()
    rate_and_check(page, self_chat, raters[:2], 2, of_dialogues)

    human_chat.open()
    raters[2].sit()
    raters[2].chat([1, 1])
    raters[2].chat([1, 1])
    rate_and_check(page, human_chat, [raters[2], raters[1]], 2, of_dialogues)

    engagement.open()
    raters[0].sit()
    chats = [*raters[0].chat([1, 2]), *raters[0].chat([1, 1])]
    engagement.show(page)
    dialogues = engagement.dialogues()
    assert sorted(lines for own in dialogues.values() for lines in own.values()) == sorted(chats)
    check_table(page, engagement, "length", {model: list(map(len, own.values())) for model, own in dialogues.items()})
    check_pay_and_blindness(api, raters)


def test_killing_the_model_process_in_mid_chat_loses_no_turn_or_rating(training, installation, api, page):
    study = Study.create(api, "human-chat", [training.result()], items=2, turns=2, raters=1)
    study.open()
    first, second = raters = invite_raters(api, [page, page.context.new_page()])
    first.sit()
    first.lines(1)
    second.sit()
    first.chat([2])
    second.say("i saw rice near soup .")
    before = second.lines(3)

    children = psutil.Process(installation.server.pid).children()
    (model_process,) = [child for child in children if "training.serving" in child.cmdline()]
    # Frozen first, so that it dies with the request in hand.
    model_process.send_signal(signal.SIGSTOP)
    try:
        with second.page.expect_request("**/listen"):
            second.say("do you like trains ?")
        (scores,) = first.rate().values()
    finally:
        model_process.kill()
    expect(second.page.locator("#status")).to_contain_text("Your lines are saved", timeout=SLOW)

    after = second.lines(5)
    second.hand_in(PAY_CHAT)
    assert after[:4] == (*before, "do you like trains ?")
    assert after in study.dialogues()[training.result()].values()
    stored = [(row["question"], row["score"]) for row in map(json.loads, study.fetch("ratings.jsonl"))]
    assert sorted(stored) == sorted(scores)
    check_pay_and_blindness(api, raters)
    api.patch(study.path, json={"open": False})
