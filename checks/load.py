"""Workers who keep going through outages as the desk does, and remember what they were told was stored."""

import random
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import httpx

from benchmarks.clients import ordinary_answer
from checks.people import Person

RETRY_SECONDS = 0.3
# The share of acknowledged answers that are sent again, as if the reply had been lost.
ECHOES = 0.1


@dataclass(frozen=True)
class Answer:
    worker: str
    body: dict[str, Any]
    # When the attempt that succeeded began.
    sent_at: float


def differences(
    answers: list[Answer], utterances: list[dict[str, Any]], labels: list[dict[str, Any]]
) -> tuple[Counter[tuple[str, ...]], Counter[tuple[str, ...]]]:
    """What was acknowledged and is not in these exports, and what they hold more often than it was acknowledged."""
    told: Counter[tuple[str, ...]] = Counter()
    for answer in answers:
        told.update([(answer.worker, answer.body["text"])] if "text" in answer.body else [])
        told.update((answer.worker, *label) for label in answer.body.get("labels", {}).items())
    workers = {answer.worker for answer in answers}
    stored = Counter((row["author"], row["text"]) for row in utterances if row["author"] in workers)
    stored.update((row["worker"], row["task"], row["label"]) for row in labels if row["worker"] in workers)
    return told - stored, stored - told


class Crowd:
    def __init__(self, url: str, slug: str, pause: float) -> None:
        self.url, self.slug, self.pause = url, slug, pause
        self.answers: list[Answer] = []
        # The status of each failed request, or None where there was no reply.
        self.failures: list[int | None] = []
        self.surprises: list[str] = []
        self.leaving, self.abandoned = threading.Event(), threading.Event()

    def served_since(self, moment: float) -> set[str]:
        return {answer.worker for answer in self.answers[:] if answer.sent_at > moment}

    @contextmanager
    def working(self, people: list[tuple[dict[str, str], str]]) -> Iterator[None]:
        """Each invited person does one kind of work. When the block ends, they see their last answer through."""
        threads = [threading.Thread(target=self._work, args=person) for person in people]
        for thread in threads:
            thread.start()
        try:
            yield
        except BaseException:
            self.abandoned.set()
            raise
        finally:
            self.leaving.set()
            for thread in threads:
                thread.join()

    def _work(self, invitation: dict[str, str], kind: str) -> None:
        with Person(self.url, verify=False) as person:

            def insist(path: str, body: object) -> tuple[Any, float]:
                while not self.abandoned.is_set():
                    sent_at = time.monotonic()
                    try:
                        return person.call(invitation["token"], path, body), sent_at
                    except httpx.HTTPStatusError as error:
                        self.failures.append(error.response.status_code)
                    except httpx.TransportError:
                        self.failures.append(None)
                    time.sleep(RETRY_SECONDS)
                raise SystemExit

            task = None
            while not self.leaving.wait(random.uniform(0, 2 * self.pause)):
                if task := task or insist(f"projects/{self.slug}/next", {"kind": kind})[0]["task"]:
                    path, body = f"tasks/{task['id']}/answer", ordinary_answer(task)
                    reply, sent_at = insist(path, body)
                    self.answers.append(Answer(invitation["worker"], body, sent_at))
                    if reply["outcome"] != "accepted":
                        self.surprises.append(f"{path} was {reply['outcome']}")
                    if random.random() < ECHOES and not insist(path, body)[0]["repeated"]:
                        self.surprises.append(f"{path} was taken twice")
                    task = reply["task"]
