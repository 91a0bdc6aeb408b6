"""How long people who chat wait for a reply, and what their chatting does to the workers' cycle.

Each model is uploaded to a new installation and asked through the chat API. The clients share the machine with it.
"""

import argparse
import asyncio
import io
import random
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import aiohttp
import httpx
import numpy as np

from benchmarks.clients import work
from benchmarks.installation import Installation, throwaway_installation
from benchmarks.workers import invite, open_project

SLUG = "chat"
# Model-written.
LINES = [
    "Hi! How was your weekend?",
    "I went hiking with my sister, and it rained the whole way down.",
    "Do you have a favourite film?",
    "I have never seen that one. What is it about?",
    "That sounds like fun. I should try it some time.",
    "By the way, do you know a good place for dinner near the station?",
    "My train was late again this morning, so I missed the start of the meeting.",
    "What kind of music do you listen to when you work?",
]
TURNS = 8


@dataclass
class Chats:
    waits: list[float] = field(default_factory=list)
    refused: int = 0

    def __str__(self) -> str:
        p50, p95 = np.percentile(self.waits or [np.nan], [50, 95])
        return f"{len(self.waits):4} replies   p50 {p50:5.2f} s   p95 {p95:5.2f} s   {self.refused} refused"


async def chat(url: str, token: str, model: str, people: int, seconds: float, pause: float) -> Chats:
    """Each person reads a reply and types the next line in about `pause` seconds. They start at random moments."""
    chats, end = Chats(), time.perf_counter() + seconds

    async def one_person(chance: random.Random) -> None:
        messages: list[dict[str, str]] = []
        async with aiohttp.ClientSession(url, headers={"Authorization": f"Bearer {token}"}) as session:
            typing = chance.uniform(0, pause)
            while time.perf_counter() + typing < end:
                await asyncio.sleep(typing)
                typing, started = pause * chance.uniform(0.5, 1.5), time.perf_counter()
                asked = [*messages, {"role": "user", "content": chance.choice(LINES)}]
                async with session.post("/v1/chat/completions", json={"model": model, "messages": asked}) as response:
                    if response.status == 503:
                        chats.refused += 1
                        continue
                    response.raise_for_status()
                    message = (await response.json())["choices"][0]["message"]
                chats.waits.append(time.perf_counter() - started)
                messages = [*asked, message] if len(asked) < 2 * TURNS - 1 else []

    await asyncio.gather(*(one_person(random.Random(person)) for person in range(people)))
    return chats


def upload(api: httpx.Client, folder: Path) -> str:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for path in folder.rglob("*"):
            archive.write(path, path.relative_to(folder))
    response = api.post(f"/api/v1/projects/{SLUG}/models", files={"file": ("model.zip", file)})
    if response.is_error:
        raise SystemExit(f"{folder}: {response.text}")
    return response.json()["name"]


def measure(installation: Installation, folder: Path, writers: list[str], options: argparse.Namespace) -> None:
    token = installation.run("api_token").stdout.strip()
    with httpx.Client(base_url=installation.url, headers={"Authorization": f"Bearer {token}"}, timeout=600) as api:
        model = upload(api, folder)
        body = {"model": model, "messages": [{"role": "user", "content": LINES[0]}]}
        first = api.post("/v1/chat/completions", json=body).raise_for_status()
    print(f"{folder}: the first reply, with loading, took {first.elapsed.total_seconds():.1f} s", flush=True)
    scenarios = {"alone": None, "paced": options.writers_pause, "flat-out": 0}
    for name in options.only:
        with ProcessPoolExecutor(1) as pool:
            pause = scenarios[name]
            run = pause is not None and pool.submit(
                work, installation.url, SLUG, "write", writers, options.seconds, pause
            )
            chats = asyncio.run(chat(installation.url, token, model, options.people, options.seconds, options.pause))
            print(f"  {name:10}{chats}   {run.result() if run else ''}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help="folders of generators")
    parser.add_argument("--people", type=int, default=10)
    parser.add_argument("--pause", type=float, default=12, help="seconds to read a reply and type a line, on average")
    parser.add_argument("--workers", type=int, default=60)
    parser.add_argument("--writers-pause", type=float, default=3, help="seconds between a paced writer's replies")
    parser.add_argument("--seconds", type=float, default=90, help="of each scenario")
    scenarios = ["alone", "paced", "flat-out"]
    parser.add_argument("--only", nargs="+", choices=scenarios, default=scenarios[1:], help="what the writers do")
    options = parser.parse_args()
    with throwaway_installation() as installation:
        installation.serve()
        open_project(installation, SLUG)
        writers = [token for role in "AB" for token in invite(installation, SLUG, role, options.workers // 2)]
        for folder in options.models:
            measure(installation, folder, writers, options)
        installation.run("audit", SLUG)


if __name__ == "__main__":
    main()
