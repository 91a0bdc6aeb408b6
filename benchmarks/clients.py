"""Simulated workers that call the worker API over real connections, as fast as it answers."""

import asyncio
import random
import statistics
import time
from dataclasses import dataclass, field
from typing import Any

import aiohttp
import orjson
import uvloop

WORDS = "we you they went saw liked made the a that weekend garden train dinner film rain river again yesterday".split()  # noqa: SIM905
PAUSE_WHEN_IDLE = 0.5


def ordinary_answer(task: dict[str, Any]) -> dict[str, Any]:
    if task["kind"] == "write":
        return {"text": " ".join(random.choices(WORDS, k=random.randint(6, 14))) + "."}
    return {"labels": {target: random.choice(task["choices"]) for target in task["targets"]}}


@dataclass
class Run:
    """The time that each answer-and-next cycle took, and the whole run."""

    cycles: list[float] = field(default_factory=list)
    seconds: float = 0

    def __str__(self) -> str:
        cuts = statistics.quantiles(self.cycles, n=100)
        rate = len(self.cycles) / self.seconds
        return f"{rate:6.0f} cycles/s   p50 {cuts[49] * 1000:4.0f} ms   p99 {cuts[98] * 1000:4.0f} ms"


def work(url: str, slug: str, kind: str, tokens: list[str], seconds: float, pause: float = 0) -> Run:
    """Let each token's worker answer tasks, `pause` apart on average, until the time is up or no work can appear."""
    run = Run()
    started = time.perf_counter()

    async def one_worker(token: str) -> None:
        async with aiohttp.ClientSession(f"{url}/api/v1/", headers={"Authorization": f"Bearer {token}"}) as session:

            async def call(path: str, body: dict[str, Any]) -> dict[str, Any]:
                async with session.post(path, json=body, raise_for_status=True) as response:
                    return orjson.loads(await response.read())

            reply = await call(f"projects/{slug}/next", {"kind": kind})
            while (now := time.perf_counter()) < started + seconds and reply["reason"] != "finished":
                if task := reply["task"]:
                    reply = await call(f"tasks/{task['id']}/answer", ordinary_answer(task))
                    run.cycles.append(time.perf_counter() - now)
                    if pause:
                        await asyncio.sleep(random.uniform(0, 2 * pause))
                else:
                    await asyncio.sleep(PAUSE_WHEN_IDLE)
                    reply = await call(f"projects/{slug}/next", {"kind": kind})

    async def crowd() -> None:
        await asyncio.gather(*map(one_worker, tokens))

    uvloop.run(crowd())
    run.seconds = time.perf_counter() - started
    return run
