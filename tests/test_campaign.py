"""A seeded campaign through a real server: 60 simulated workers, from joining to payout, scripted by the admin API."""

import random
import ssl
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx

CENTS = {"write": 7, "label": 2, "review": 1}
HABITS = ["spams"] * 3 + ["pastes"] * 2 + ["vanishes"] * 5 + ["resends"] * 8 + ["guesses"] * 3 + ["is honest"] * 39
ACTS = ["statement", "question", "other"]
# Loading the certificates for each of 60 clients would take seconds, and none of them uses https.
NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def true_act(text):
    return ACTS[sum(text.encode()) % len(ACTS)]


class Person:
    def __init__(self, seed, habit, open_link, url):
        self.random, self.habit = random.Random(seed), habit
        self.http = httpx.Client(base_url=url, timeout=60, verify=NO_TLS)
        self.http.get(open_link)
        joined = self.http.post(open_link, headers={"X-CSRFToken": self.http.cookies["csrftoken"]})
        self.name = joined.headers["Location"].split("/")[-2]
        self.http.headers["Authorization"] = f"Bearer {self.http.cookies['worker']}"
        self.is_gone = False
        # Counted from the rates and the replies' outcomes, and never from a figure of the server's.
        self.expects = 0

    def call(self, path, body):
        return self.http.post(f"/api/v1/{path}", json=body).raise_for_status().json()

    def answer(self, task):
        targets = task["context"][-len(task.get("targets", [])) :]
        if task["kind"] == "label":
            guesses = self.habit == "guesses"
            return {"labels": {t["id"]: self.random.choice(ACTS) if guesses else true_act(t["text"]) for t in targets}}
        if task["kind"] == "review":
            bad = next((target["id"] for target in targets if "@" in target["text"]), None)
            return {"first_bad": bad, "fault": bad and "nonsense", "interest": self.random.randrange(3)}
        number = self.random.randrange(10**7)
        if self.habit == "spams":
            return {"text": f"Cheap watches from shop{number}@example.org"}
        return {"text": f"Hm {number}", "pasted": self.habit == "pastes" and not self.expects}

    def work_once(self, kind):
        """Returns why there was no task, if there was none."""
        offer = self.call("projects/campaign/next", {"kind": kind})
        if task := offer["task"]:
            if self.habit == "vanishes":
                self.is_gone = True
                return None
            answer = self.answer(task)
            receipt = self.call(f"tasks/{task['id']}/answer", answer)
            if receipt["outcome"] == "accepted" or receipt["paid"]:
                self.expects += CENTS[kind] * len(task.get("targets", [None]))
            if self.habit == "resends":
                assert self.call(f"tasks/{task['id']}/answer", answer)["outcome"] == receipt["outcome"]
        return offer["reason"]


def work_until_finished(people, kind):
    with ThreadPoolExecutor(10) as pool:
        for _ in range(200):
            reasons = list(pool.map(lambda person: person.work_once(kind), [p for p in people if not p.is_gone]))
            if set(reasons) == {"finished"}:
                return
            if None not in reasons:
                time.sleep(0.5)
    raise AssertionError(f"The work did not end: {Counter(reasons)}")


def test_sixty_workers_go_from_joining_to_payout(installation):
    headers = {"Authorization": f"Bearer {installation.run('api_token').stdout.strip()}"}
    http = httpx.Client(base_url=f"{installation.url}/api/v1/", headers=headers, timeout=60)

    def admin(method, path, **body):
        return http.request(method, f"projects{path}", json=body or None).raise_for_status().json()

    rates = {f"pay_{kind}": f"0.{cents:02}" for kind, cents in CENTS.items()}
    settings = {"depth": 4, "max_utterances": 400, "lease_seconds": 3, "currency": "USD", "max_spend": "200"}
    admin("POST", "", slug="campaign", own_acts=[{"name": act} for act in ACTS], **settings, **rates)
    admin("POST", "/campaign/topics", topics=[{"topic": f"Topic {n}", "opener": f"And {n}?"} for n in range(10)])
    (entrance,) = admin("POST", "/campaign/entrances", kind="open", judges=True)
    habits = random.Random(0).sample(HABITS, len(HABITS))
    people = [Person(seed, habit, entrance["url"], installation.url) for seed, habit in enumerate(habits)]

    def named(habit):
        return {person.name for person in people if person.habit == habit}

    work_until_finished(people, "write")
    assert admin("GET", "/campaign/progress")["utterances"] == 10 + 400
    for kind in ["label", "review"]:
        admin("POST", "/campaign/judging", kind=kind)
        work_until_finished(people, kind)
    assert "@" not in http.get("projects/campaign/exports/utterances").raise_for_status().text

    standings = admin("GET", "/campaign/standings")
    assert {row["worker"] for row in standings[:3]} == named("spams")
    assert {row["worker"] for row in standings if row["flagged"]} <= named("spams") | named("pastes")
    agreement = {row["worker"]: row["agreement"] for row in standings if row["agreement"] is not None}
    assert min(agreement, key=agreement.get) in named("guesses")

    spammer, best = (next(p for p in people if p.habit == habit) for habit in ["spams", "is honest"])
    admin("POST", f"/campaign/workers/{spammer.name}/remove-work")
    admin("POST", f"/campaign/workers/{spammer.name}/withhold", note="Advertising")
    admin("POST", f"/campaign/workers/{best.name}/bonus", amount=150)
    spammer.expects, best.expects = 0, best.expects + 150

    payout = {line["worker"]: line["amount"] for line in installation.json("payout", "campaign")}
    assert payout == {person.name: person.expects for person in people if person.expects}
    assert installation.json("audit", "campaign")["breaches"] == []
