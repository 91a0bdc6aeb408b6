"""A thousand people work through the pages at a human pace, beside a training job and one export after another.

It exits with 1 after an error, a p99 over a second, memory that grows, or a failed `audit`.
"""

import argparse
import resource
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import httpx

from benchmarks.built import SLUG, add_options, served_campaign
from benchmarks.installation import Installation
from benchmarks.load import Run, drive, percentile
from benchmarks.usage import megabytes, parts_of
from benchmarks.workers import add_topics, hire

LINES = 12
MOST_P99_MS = 1000
# From the second quarter of the run to the last. The first is spent filling caches.
MOST_GROWTH = 1.1
EXPORT_PAUSE = 5
# The words are made up, so no pretrained model would know them.
JOB = {"recipe": "topic", "preset": "tiny", "settings": {"steps": "1000000"}}


@dataclass
class Admin:
    api: httpx.Client
    exports: int = 0
    job: int = 0

    def export_until(self, crowd: Future[Run]) -> None:
        while not crowd.done():
            with self.api.stream("GET", "exports/paths") as response:
                for _chunk in response.raise_for_status().iter_raw():
                    pass
            self.exports += 1
            time.sleep(EXPORT_PAUSE)

    def keep_training(self) -> str:
        """The job's state. A job that is done is followed by another."""
        job = self.api.get(f"jobs/{self.job}").raise_for_status().json() if self.job else {"state": "done"}
        if job["state"] == "failed":
            print(job["error"], file=sys.stderr)
        if job["state"] == "done":
            self.job = self.api.post("jobs", json=JOB).raise_for_status().json()["job"]
        return str(job["state"])


def watch(installation: Installation, admin: Admin, crowd: Future[Run], run: Run, seconds: float) -> list[str]:
    """Print a line now and then until the crowd has ended, and return what went wrong."""
    parts, started, seen = parts_of(installation), time.monotonic(), 0
    memory, states = [], []
    print(f"{'second':>6}{'cycles':>8}{'p99 ms':>8}{'errors':>8}{'web MB':>8}{'database MB':>13}{'exports':>9}  job")
    for line in range(1, LINES + 1):
        time.sleep(max(0, started + line * seconds / LINES - time.monotonic()))
        cycles = run.cycles[seen:]
        seen += len(cycles)
        web, database = (megabytes(processes()) for processes in parts.values())
        memory.append(web + database)
        states.append(admin.keep_training())
        p99 = percentile(cycles, 99) if len(cycles) > 1 else 0
        print(
            f"{time.monotonic() - started:6.0f}{len(cycles):8}{p99:8.0f}{run.errors.total():8}{web:8.0f}"
            f"{database:13.0f}{admin.exports:9}  {states[-1]}",
            flush=True,
        )
    print(crowd.result())
    quarter = LINES // 4
    growth = sum(memory[-quarter:]) / sum(memory[quarter : 2 * quarter])
    print(f"Memory ended at {growth:.0%} of what it was early on.")
    problems = {
        f"Requests failed: {dict(run.errors)}": run.errors,
        f"The p99 is over {MOST_P99_MS} ms.": percentile(run.cycles, 99) > MOST_P99_MS,
        "Memory grew.": growth > MOST_GROWTH,
        "The training job did not run.": "running" not in states or "failed" in states,
    }
    return [problem for problem, happened in problems.items() if happened]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    # The fewest trees that have a validation and a test split.
    add_options(parser, rows=200_000)
    parser.add_argument("--workers", type=int, default=1000, help="a third each of A, B and annotators")
    parser.add_argument("--pause", type=float, default=15, help="seconds between a worker's answers, on average")
    parser.add_argument("--seconds", type=float, default=600)
    options = parser.parse_args()
    # Each worker keeps a connection, and the usual limit is 1,024 open files.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2 * options.workers), hard))
    with served_campaign(options.rows, options.keep) as installation:
        writers = options.workers // 3 * 2
        annotators = options.workers - writers
        add_topics(installation, SLUG)
        installation.run("open_labelling", SLUG, "--sample", annotators * (1 + int(options.seconds / options.pause)))
        clients = hire(installation, SLUG, "write", writers, "pages")
        clients += hire(installation, SLUG, "label", annotators, "pages")
        headers = {"Authorization": f"Bearer {installation.json('api_token')}"}
        project = f"{installation.url}/api/v1/projects/{SLUG}/"
        with httpx.Client(base_url=project, headers=headers, timeout=None) as api, ThreadPoolExecutor() as pool:
            admin, run = Admin(api), Run()
            admin.keep_training()
            crowd = pool.submit(drive, clients, options.seconds, options.pause, parts_of(installation), run)
            exporting = pool.submit(admin.export_until, crowd)
            problems = watch(installation, admin, crowd, run, options.seconds)
            exporting.result()
        installation.run("audit", SLUG)
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
