"""While people work, kill each part of an installation and fill its disk. Nothing may be lost or doubled.

The data folder is a small tmpfs in a mount namespace of this check's own, so it needs Linux.
"""

import json
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any
from urllib.parse import urlsplit

import httpx
import psutil
import psycopg2
from playwright.sync_api import Page, expect

from benchmarks.installation import Installation, throwaway_installation
from checks.load import Answer, Crowd, differences
from checks.parts import kill, processes_of
from checks.people import Person, browser_page, start_writing
from checks.verdicts import confirm, wait_until
from checks.volume import enter_private_mounts, fill, small_volume
from crowd.hosting.home import Home
from crowd.hosting.postgres import Postgres

SLUG, DEMO = "faults", "demo"
WRITERS, ANNOTATORS, PAUSE = 6, 4, 0.6
PAY_WRITE, PAY_LABEL = 4, 1
VOLUME_MEGABYTES = 1300
JOB = {"recipe": "acts", "preset": "tiny", "settings": {"steps": "400", "validations": "40", "threads": "1"}}
PATIENCE_MS = 60_000


def exports(installation: Installation) -> list[list[dict[str, Any]]]:
    outputs = (installation.run("export", SLUG, kind, "--out", "-").stdout for kind in ("utterances", "labels"))
    return [[json.loads(line) for line in output.splitlines()] for output in outputs]


def earnings(answers: list[Answer]) -> Counter[str]:
    earned: Counter[str] = Counter()
    for answer in answers:
        earned[answer.worker] += PAY_WRITE if "text" in answer.body else PAY_LABEL * len(answer.body["labels"])
    return earned


def open_project(installation: Installation) -> list[tuple[dict[str, str], str]]:
    topics, corpus = installation.folder / "topics.csv", installation.folder / "corpus.csv"
    topics.write_text("topic,opener\n" + "".join(f"Topic {n},What do you think of {n}?\n" for n in range(50)))
    corpus.write_text(
        "id,parent_id,text\n" + "".join(f"x{n},{f'x{n - 1}' * bool(n % 3)},Line {n}\n" for n in range(9000))
    )
    installation.run("create_project", SLUG, "--pay-write", PAY_WRITE, "--pay-label", PAY_LABEL, "--max-spend", 10**7)
    installation.run("import_topics", SLUG, topics)
    installation.run("import_dialogues", SLUG, corpus)
    installation.run("open_labelling", SLUG)
    writers = installation.json("invite", SLUG, "--role", "any", "--count", WRITERS)
    annotators = installation.json("invite", SLUG, "--role", "annotator", "--count", ANNOTATORS)
    return [(person, "write") for person in writers] + [(person, "label") for person in annotators]


class Trial:
    def __init__(self, installation: Installation) -> None:
        self.installation, self.filler = installation, installation.home.parent / "filler"
        self.port = urlsplit(installation.serve("demo")).port or 0
        self.people = open_project(installation)
        self.crowd = Crowd(installation.url, SLUG, PAUSE)
        self.admin, self.token = Person(installation.url), installation.run("api_token").stdout.strip()

    def await_service(self, fault: str, since: float) -> None:
        """Every worker must have an answer stored that they sent from now on."""
        now = time.monotonic()
        wait_until(f"{fault}: work goes on", lambda: self.crowd.served_since(now))
        seconds = min(answer.sent_at for answer in self.crowd.answers[:] if answer.sent_at > now) - since
        wait_until(f"{fault}: everyone works", lambda: len(self.crowd.served_since(now)) == len(self.people))
        confirm(
            f"{fault}: answers are stored again after {seconds:.1f} s", not self.crowd.surprises, self.crowd.surprises
        )

    def kill(self, fault: str, role: str, which: slice = slice(None)) -> None:
        victims, since = processes_of(self.installation, role), time.monotonic()
        failures = len(self.crowd.failures)
        kill(victims[which])
        wait_until(f"{fault}: it is started again", lambda: set(processes_of(self.installation, role)) - set(victims))
        if role in ("valkey-server", "job worker"):
            # Writing and labelling need neither.
            confirm(
                f"{fault}: it is started again after {time.monotonic() - since:.1f} s",
                len(self.crowd.failures) == failures,
            )
        else:
            self.await_service(fault, since)

    def query(self, sql: str) -> Any:
        with closing(psycopg2.connect(Postgres(Home(self.installation.home)).url)) as connection:
            cursor = connection.cursor()
            cursor.execute(sql)
            return cursor.fetchone()

    def is_training(self) -> bool:
        with suppress(psutil.Error):
            return any("training" in process.cmdline() for process in processes_of(self.installation, "job worker"))
        return False

    def job(self, path: str = "", body: object = None) -> dict[str, Any]:
        with suppress(httpx.HTTPError):
            return self.admin.call(self.token, f"projects/{DEMO}/jobs{path}", body)
        return {}

    def await_job(self, number: int, claim: str, **expected: object) -> dict[str, Any]:
        def look() -> dict[str, Any] | None:
            time.sleep(0.3)
            job = self.job(f"/{number}")
            job["is_training"] = any(stage["step"] > 0 for stage in job.get("progress", {}).get("stages", []))
            return job if expected.items() <= job.items() else None

        return wait_until(claim, look, 300)


def kill_parts(trial: Trial) -> None:
    # A killed process loses nothing that the kernel holds, so no kill would show these to be off.
    durability = trial.query("SELECT current_setting('fsync'), current_setting('synchronous_commit')")
    confirm("Commits wait for the disk", durability == ("on", "on"), durability)
    trial.kill("One web process killed", "web server", slice(1, 2))
    trial.kill("The web server killed", "web server")
    trial.kill("PostgreSQL's first process killed", "postgres", slice(1))
    trial.kill("All of PostgreSQL killed", "postgres")


def interrupt_job(trial: Trial) -> None:
    failures = len(trial.crowd.failures)
    kill(processes_of(trial.installation, "valkey-server"))
    number = trial.job("", JOB)["job"]
    trial.await_job(number, "A job that was queued with the broker down starts", is_training=True)
    trial.kill("The broker killed", "valkey-server")
    confirm("  the job goes on", trial.job(f"/{number}")["attempt"] == 1)
    since = time.monotonic()
    trial.kill("The Celery worker killed", "job worker", slice(1))
    trial.await_job(number, "The job is taken up again", attempt=2)
    seconds = time.monotonic() - since
    confirm(
        f"  its job is taken up after {seconds:.0f} s, and no request has failed", not trial.crowd.failures[failures:]
    )
    trial.kill("PostgreSQL killed under the job", "postgres")
    job = trial.await_job(number, "The interrupted job ends", state="done")
    models = [model["name"] for model in trial.admin.call(trial.token, f"projects/{DEMO}/models")]
    confirm("The interrupted job ends with one model", models == [job["model"]], models)


def keep_full_until(trial: Trial, claim: str, condition: Callable[[], object]) -> None:
    """Whatever deletes a file gives room back, which is taken again at once."""

    def is_met() -> object:
        fill(trial.filler)
        return condition()

    wait_until(claim, is_met)


def fill_disk(trial: Trial) -> None:
    number = trial.job("", JOB)["job"]
    trial.await_job(number, "A job starts", is_training=True)
    failures = len(trial.crowd.failures)
    keep_full_until(trial, "A full disk stops answers", lambda: len(trial.crowd.failures) > failures + 20)
    keep_full_until(trial, "A full disk stops the job", lambda: not trial.is_training())
    trial.filler.unlink()
    trial.await_service("The disk filled, then freed", time.monotonic())
    # It has failed, or else its end could not be recorded and it has been taken up again.
    job = wait_until("The job ends", lambda: (job := trial.job(f"/{number}")).get("finished_at") and job, 300)
    if job["state"] == "failed":
        confirm("  the job that it stopped says why", "disk" in job["error"], job["error"])
        trial.job(f"/{number}/resume", {})
    confirm("  the job goes on to its end", trial.await_job(number, "The job is resumed", state="done")["attempt"] > 1)


def fill_disk_until_database_stops(trial: Trial) -> None:
    def has_stopped() -> bool:
        # Otherwise it takes many minutes of work until PostgreSQL needs room for its log.
        with suppress(psycopg2.OperationalError):
            trial.query("SELECT pg_switch_wal()")
        return "database did not start" in trial.installation.log

    keep_full_until(trial, "A full disk stops PostgreSQL", has_stopped)


def keep_draft(trial: Trial, page: Page) -> list[Answer]:
    """A writer sends one reply into an outage, and is in the middle of another when everything dies."""
    (writer,) = trial.installation.json("invite", SLUG, "--role", "any")
    texts = ["Sent while the disk was full 雨", "Half written when everything died"]
    start_writing(page, writer["url"], texts[0])
    fill_disk_until_database_stops(trial)
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_contain_text("Your work is kept")
    expect(page.locator("#text")).to_have_value(texts[0])
    confirm("A page that is reloaded in the outage says to try again", page.reload().status == 503)
    trial.filler.unlink()
    trial.await_service("The disk filled until PostgreSQL stopped, then freed", time.monotonic())
    expect(page.locator("#earned")).to_have_text(f"¥{PAY_WRITE}", timeout=PATIENCE_MS)
    confirm("  the page comes back by itself and sends its draft", page.locator("#text").input_value() == "")
    confirm("  serve named the cause", "The disk that holds the data has" in trial.installation.log)

    page.locator("#text").fill(texts[1])
    everything, since = processes_of(trial.installation), time.monotonic()
    trial.installation.server.kill()
    kill(everything)
    trial.installation.server.wait()
    trial.installation.serve(port=trial.port)
    trial.await_service("Every process killed, and serve started again", since)
    page.reload()
    expect(page.locator("#text")).to_have_value(texts[1])
    page.keyboard.press("Enter")
    expect(page.locator("#earned")).to_have_text(f"¥{2 * PAY_WRITE}")
    confirm("  the half-written draft is still there, and is sent", page.locator("#text").input_value() == "")
    return [Answer(writer["worker"], {"text": text}, 0) for text in texts]


def check_books(installation: Installation, answers: list[Answer]) -> None:
    lost, doubled = differences(answers, *exports(installation))
    confirm(f"All {len(answers):,} acknowledged answers are stored exactly once", not lost + doubled, (lost, doubled))
    paid = Counter({line["worker"]: line["amount"] for line in installation.json("payout", SLUG)})
    confirm(f"Each worker is paid what they earned, ¥{paid.total():,} in all", paid == earnings(answers), paid)
    confirm("audit passes", not installation.json("audit", SLUG)["breaches"])


def check_backup(trial: Trial, earlier: list[Answer], later: list[Answer]) -> None:
    confirm("serve made a daily backup by itself", list(trial.installation.home.glob("backups/daily-*")))
    trial.installation.stop()
    with throwaway_installation(WEB_CONCURRENCY="1") as restored:
        restored.run("restore", trial.installation.folder / "backup.zip")
        restored.serve(port=trial.port)
        rows = exports(restored)
        confirm(
            f"A backup that was taken under load holds the {len(earlier):,} answers from before it, and no stray",
            not differences(earlier, *rows)[0] and not differences(later, *rows)[1],
        )
        confirm("  audit passes on it", not restored.json("audit", SLUG)["breaches"])
        outcomes = {trial.admin.do_task(person["url"], SLUG, kind) for person, kind in trial.people}
        confirm("  everyone's link works there", outcomes == {"accepted"}, outcomes)
        confirm("  so does the model", restored.json("tag", DEMO, "--model", trial.job("/1")["model"])["tagged"])


def main() -> None:
    enter_private_mounts()
    with throwaway_installation(WEB_CONCURRENCY="2") as installation:
        installation.home = installation.folder / "volume" / "home"
        installation.environment["DIALOGUEGRAPH_HOME"] = str(installation.home)
        with small_volume(installation.home.parent, VOLUME_MEGABYTES):
            try:
                trial = Trial(installation)
                with trial.crowd.working(trial.people):
                    kill_parts(trial)
                    interrupt_job(trial)
                    fill_disk(trial)
                    with browser_page() as page:
                        drafts = keep_draft(trial, page)
                    before_backup = trial.crowd.answers[:]
                    installation.run("backup", installation.folder / "backup.zip")
                failures = Counter(trial.crowd.failures)
                confirm(
                    f"Each of the {failures.total()} failed requests had a 503 or no reply",
                    failures.keys() <= {503, None},
                    failures,
                )
                check_books(installation, trial.crowd.answers + drafts)
                check_backup(trial, before_backup + drafts, trial.crowd.answers + drafts)
            except BaseException:
                print(f"The end of the log of serve:\n{installation.log[-6000:]}")
                raise
            finally:
                installation.stop()


if __name__ == "__main__":
    main()
