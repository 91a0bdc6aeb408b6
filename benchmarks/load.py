"""Driving many simulated people at a server over real connections, and what that measured."""

import asyncio
import random
import statistics
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import Any

import aiohttp
import orjson
import psutil
import uvloop

from benchmarks.usage import Parts, cpu_seconds

PAUSE_WHEN_IDLE = 0.5
PATIENCE = 60


class Client:
    """One simulated person, who keeps their cookies and their task from one run to the next."""

    http: aiohttp.ClientSession
    # What they are to answer, if anything.
    task: Any = None
    # No more work can appear.
    finished = False
    is_signed_in = False

    def __init__(self, url: str) -> None:
        self.url, self.answers = url, 0
        self.cookies: aiohttp.CookieJar | None = None

    def connect(self) -> aiohttp.ClientSession:
        if self.cookies is None:
            self.cookies = aiohttp.CookieJar(unsafe=True)
        self.http = aiohttp.ClientSession(
            self.url,
            # As long as a browser keeps an idle connection.
            connector=aiohttp.TCPConnector(keepalive_timeout=115),
            cookie_jar=self.cookies,
            timeout=aiohttp.ClientTimeout(PATIENCE),
            raise_for_status=True,
        )
        return self.http

    async def get_ready(self) -> None:
        if not self.is_signed_in:
            await self.sign_in()
            self.is_signed_in = True
        if not self.task:
            await self.ask()

    async def sign_in(self) -> None:
        pass

    async def ask(self) -> None:
        """Get a task."""
        raise NotImplementedError

    async def answer(self) -> None:
        """Answer the task and get the next: one cycle."""
        raise NotImplementedError

    async def fetch(self, path: str, form: Mapping[str, str] | None = None) -> str:
        async with self.http.request("POST" if form else "GET", path, data=form) as response:
            return await response.text()

    async def post(self, path: str, body: object, headers: Mapping[str, str] = {}) -> Any:
        headers = {"Content-Type": "application/json", **headers}
        async with self.http.post(path, data=orjson.dumps(body), headers=headers) as response:
            return orjson.loads(await response.read())


@dataclass
class Run:
    """The seconds that each answer-and-next cycle took, and that the whole run took."""

    cycles: list[float] = field(default_factory=list)
    seconds: float = 0
    errors: Counter[str] = field(default_factory=Counter)
    # Processor seconds, by part of the server.
    cpu: Counter[str] = field(default_factory=Counter)

    def __add__(self, other: "Run") -> "Run":
        return Run(
            self.cycles + other.cycles, self.seconds + other.seconds, self.errors + other.errors, self.cpu + other.cpu
        )

    @property
    def rate(self) -> float:
        return len(self.cycles) / self.seconds

    @property
    def cpu_ms(self) -> float:
        """The server's processor time for a cycle."""
        return 1000 * (self.cpu.total() - self.cpu["clients"]) / len(self.cycles)

    def __str__(self) -> str:
        cpu = ", ".join(f"{part} {1000 * seconds / len(self.cycles):.1f}" for part, seconds in self.cpu.items())
        return (
            f"{self.rate:6.0f} cycles/s   p50 {percentile(self.cycles, 50):4.0f} ms   "
            f"p99 {percentile(self.cycles, 99):4.0f} ms   CPU ms a cycle: {cpu}"
        ) + (f"   failed: {dict(self.errors)}" if self.errors else "")


def percentile(seconds: Sequence[float], share: int) -> float:
    """In milliseconds."""
    return 1000 * statistics.quantiles(seconds, n=100, method="inclusive")[share - 1]


def drive(
    clients: Sequence[Client], seconds: float, pause: float = 0, parts: Parts | None = None, into: Run | None = None
) -> Run:
    """Let the clients answer, `pause` apart on average, until the time is up or no work can appear.

    The clock starts once all have signed in and have a task, unless they are paced: then they trickle in
    over a tenth of the time, or a pause. A failed request ends the run, except that a run given as `into` counts it,
    and can be watched as it grows.
    """
    run = into or Run()
    meters = {**(parts or {}), "clients": lambda: [psutil.Process()]}

    async def work(client: Client, deadline: float) -> None:
        async def rest() -> None:
            await asyncio.sleep(min(random.uniform(0, 2 * pause), deadline - time.perf_counter()))

        if pause:
            await asyncio.sleep(random.uniform(0, max(pause, seconds / 10)))
        while (now := time.perf_counter()) < deadline and not client.finished:
            try:
                if client.task:
                    await client.answer()
                    client.answers += 1
                    run.cycles.append(time.perf_counter() - now)
                else:
                    await client.get_ready()
            except (aiohttp.ClientError, TimeoutError) as error:
                if into is None:
                    raise
                run.errors[f"status {error.status}" if hasattr(error, "status") else type(error).__name__] += 1
            if pause:
                await rest()
            elif not client.task:
                await asyncio.sleep(PAUSE_WHEN_IDLE)

    async def crowd() -> None:
        async with AsyncExitStack() as connections:
            for client in clients:
                await connections.enter_async_context(client.connect())
            if not pause:
                await asyncio.gather(*(client.get_ready() for client in clients))
            before = {part: cpu_seconds(processes()) for part, processes in meters.items()}
            started = time.perf_counter()
            await asyncio.gather(*(work(client, started + seconds) for client in clients))
            run.seconds = time.perf_counter() - started
            run.cpu.update({part: cpu_seconds(processes()) - before[part] for part, processes in meters.items()})

    uvloop.run(crowd())
    return run
