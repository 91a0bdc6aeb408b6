"""Answer-and-next cycles a second, with durable commits, checks and pay on, beside Potato with the same labelling.

The clients share the machine with the server. Each of our scenarios ends with `audit`, and Potato's with a count of
the labels that it stored. The ratios in CPU time are the ones to go by on a busy machine.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from typing import Any

import orjson

from benchmarks import potato
from benchmarks.clients import TURNS, ApiWorker, PageWorker, sentence
from benchmarks.installation import Installation, throwaway_installation
from benchmarks.load import Client, Run, drive
from benchmarks.usage import Parts, parts_of

TOPICS = 50
UNTIL_FINISHED = 600
WARM_UP = 1.5
ROUTES = {"API": ApiWorker, "pages": PageWorker}
MOST_CYCLES_A_SECOND = 1200


def dialogues_for(seconds: float) -> int:
    """Enough for so long, when three people label each."""
    return round(MOST_CYCLES_A_SECOND / 3 * (seconds + WARM_UP))


def add_topics(installation: Installation, slug: str) -> None:
    topics = installation.folder / "topics.csv"
    topics.write_text("topic,opener\n" + "".join(f"Topic {n},What do you think of {n}?\n" for n in range(TOPICS)))
    installation.run("import_topics", slug, topics)


def open_project(installation: Installation, slug: str, *settings: object) -> None:
    installation.run("create_project", slug, *settings)
    add_topics(installation, slug)


def open_labelling(installation: Installation, slug: str, dialogues: int) -> None:
    corpus = installation.folder / "corpus.jsonl"
    lines = range(dialogues * TURNS)
    rows = ({"id": str(n), "parent_id": str(n - 1) if n % TURNS else None, "text": sentence()} for n in lines)
    corpus.write_bytes(b"\n".join(map(orjson.dumps, rows)))
    installation.run("create_project", slug)
    installation.run("import_dialogues", slug, corpus)
    installation.run("open_labelling", slug)


def invite(installation: Installation, slug: str, role: str, count: int) -> list[str]:
    return [person["token"] for person in installation.json("invite", slug, "--role", role, "--count", count)]


def hire(installation: Installation, slug: str, kind: str, count: int, route: str = "API") -> list[ApiWorker]:
    """Annotators, or writers of both roles."""
    roles = ["annotator"] if kind == "label" else ["A", "B"]
    tokens = [token for role in roles for token in invite(installation, slug, role, count // len(roles))]
    return [ROUTES[route](installation.url, slug, kind, token) for token in tokens]


def measure(title: str, clients: Sequence[Client], seconds: float, parts: Parts, may_fail: bool = False) -> Run:
    drive(clients, WARM_UP, into=Run() if may_fail else None)
    run = drive(clients, seconds, parts=parts, into=Run() if may_fail else None)
    print(f"{title:28}{run}", flush=True)
    return run


def time_potato(workers: int, seconds: float) -> dict[str, Run]:
    runs, answers = {}, 0
    with potato.running_potato(dialogues_for(len(ROUTES) * seconds)) as server:
        for route, annotator in potato.ROUTES.items():
            clients = [annotator(server.url, f"{route}-{number}") for number in range(workers)]
            # With many annotators at once, Potato answers a request now and then with a 500. That cycle is repeated.
            runs[route] = measure(f"Potato, {route}", clients, seconds, server.parts, may_fail=True)
            answers += sum(client.answers for client in clients)
        if (stored := server.stored_labels()) < answers * TURNS:
            sys.exit(f"Potato stored {stored:,} of {answers * TURNS:,} labels.")
    return runs


def time_ours(installation: Installation, scenario: str, workers: int, seconds: float) -> dict[str, Run]:
    if scenario == "label":
        open_labelling(installation, scenario, dialogues_for(len(ROUTES) * seconds))
    else:
        caps = ["--max-utterances", 10**6, "--max-spend", 10**8] if scenario == "capped" else []
        open_project(installation, scenario, *caps)
    runs = {}
    for route in ["API"] if scenario == "capped" else ROUTES:
        clients = hire(installation, scenario, "label" if scenario == "label" else "write", workers, route)
        runs[route] = measure(f"{scenario}, {route}", clients, seconds, parts_of(installation))
    installation.run("audit", scenario)
    return runs


def compare(ours: dict[str, dict[str, Run]], theirs: dict[str, Run]) -> None:
    for scenario, runs in ours.items():
        for their_route, peer in theirs.items():
            route = "pages" if their_route == "pages" else "API"
            if run := runs.get(route):
                print(
                    f"{f'{scenario}, {route}':16}{run.rate / peer.rate:5.1f} times the cycles of Potato's "
                    f"{their_route:10}{peer.cpu_ms / run.cpu_ms:5.1f} times as many for the server's CPU time"
                )


def write(installation: Installation, slug: str, workers: int, seconds: float, *settings: object) -> None:
    open_project(installation, slug, *settings)
    run = drive(hire(installation, slug, "write", workers), seconds, parts=parts_of(installation))
    print(f"{slug:28}{run}", flush=True)
    installation.run("audit", slug)


def exported(installation: Installation, slug: str, kind: str) -> list[dict[str, Any]]:
    return [orjson.loads(line) for line in installation.run("export", slug, kind, "--out", "-").stdout.splitlines()]


def describe_growth(installation: Installation, slug: str) -> None:
    written = {row["id"]: row for row in exported(installation, slug, "utterances") if row["parent_id"]}
    paths = exported(installation, slug, "paths")
    complete = written.keys() & {key for path in paths for key in path["ids"]}
    per_topic = Counter(path["topic"] for path in paths).values()
    splits = Counter(row["split"] for row in written.values())
    print(
        f"{'':28}{len(written):,} written, {len(complete) / len(written):.1%} of them on {len(paths):,} complete "
        f"dialogues; {len(per_topic)} topics have {min(per_topic)} to {max(per_topic)} each; "
        + ", ".join(f"{split} {count / len(written):.1%}" for split, count in splits.most_common())
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=60)
    parser.add_argument("--seconds", type=float, default=10, help="of each timed scenario")
    timed = ["write", "capped", "label"]
    parser.add_argument("--only", nargs="+", choices=["potato", *timed, "budget", "fill"], default=["potato", *timed])
    options = parser.parse_args()
    theirs = time_potato(options.workers, options.seconds) if "potato" in options.only else {}
    with throwaway_installation() as installation:
        installation.serve()
        chosen = [scenario for scenario in timed if scenario in options.only]
        compare({name: time_ours(installation, name, options.workers, options.seconds) for name in chosen}, theirs)
        if "budget" in options.only:
            write(installation, "budget-of-5000", options.workers, UNTIL_FINISHED, "--max-utterances", 5000)
            describe_growth(installation, "budget-of-5000")
        if "fill" in options.only:
            write(installation, "fill-6000", options.workers, UNTIL_FINISHED, "--depth", 4)
            describe_growth(installation, "fill-6000")


if __name__ == "__main__":
    main()
