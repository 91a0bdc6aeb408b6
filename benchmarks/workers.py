"""Answer-and-next cycles a second through the worker API, with durable commits, checks and pay on.

The clients share the machine with the server. Every scenario ends with `audit`.
"""

import argparse
from collections import Counter
from typing import Any

import orjson

from benchmarks.clients import work
from benchmarks.installation import Installation, throwaway_installation

TOPICS = 50
UNTIL_FINISHED = 600


def open_project(installation: Installation, slug: str, *settings: object) -> None:
    topics = installation.folder / "topics.csv"
    topics.write_text("topic,opener\n" + "".join(f"Topic {n},What do you think of {n}?\n" for n in range(TOPICS)))
    installation.run("create_project", slug, *settings)
    installation.run("import_topics", slug, topics)


def invite(installation: Installation, slug: str, role: str, count: int) -> list[str]:
    return [person["token"] for person in installation.json("invite", slug, "--role", role, "--count", count)]


def write(installation: Installation, slug: str, workers: int, seconds: float, *settings: object) -> None:
    open_project(installation, slug, *settings)
    tokens = invite(installation, slug, "A", workers // 2) + invite(installation, slug, "B", workers // 2)
    print(f"{slug:20}{work(installation.url, slug, 'write', tokens, seconds)}", flush=True)
    installation.run("audit", slug)


def label(installation: Installation, workers: int, seconds: float, utterances: int, ahead: int) -> None:
    slug, corpus = "label", installation.folder / "corpus.jsonl"
    rows = ({"id": str(n), "parent_id": str(n - 1) if n % 9 else None, "text": f"Line {n}"} for n in range(utterances))
    corpus.write_bytes(b"\n".join(map(orjson.dumps, rows)))
    installation.run("create_project", slug)
    installation.run("import_dialogues", slug, corpus)
    installation.run("open_labelling", slug)
    tokens = invite(installation, slug, "annotator", workers)
    print(f"{slug:20}{work(installation.url, slug, 'label', tokens, seconds)}", flush=True)
    if ahead:
        leader = invite(installation, slug, "annotator", 1)
        print(f"{'one annotator':20}{(run := work(installation.url, slug, 'label', leader, 3))}", flush=True)
        done = len(run.cycles) * 9
        while done < ahead:
            done += len((run := work(installation.url, slug, "label", leader, 3)).cycles) * 9
        print(f"{f'{done:,} ahead':20}{run}", flush=True)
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
        f"{'':20}{len(written):,} written, {len(complete) / len(written):.1%} of them on {len(paths):,} complete "
        f"dialogues; {len(per_topic)} topics have {min(per_topic)} to {max(per_topic)} each; "
        + ", ".join(f"{split} {count / len(written):.1%}" for split, count in splits.most_common())
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=60)
    parser.add_argument("--seconds", type=float, default=15, help="of each timed scenario")
    parser.add_argument("--utterances", type=int, default=200_000, help="in the project that is labelled")
    parser.add_argument("--ahead", type=int, default=0, help="also let one annotator get this many items ahead")
    scenarios = ["write", "capped", "label", "budget", "fill"]
    parser.add_argument("--only", nargs="+", choices=scenarios, default=scenarios)
    options = parser.parse_args()
    with throwaway_installation() as installation:
        installation.serve()
        if "write" in options.only:
            write(installation, "write", options.workers, options.seconds)
        if "capped" in options.only:
            caps = ["--max-utterances", 10**6, "--max-spend", 10**8]
            write(installation, "write-under-caps", options.workers, options.seconds, *caps)
        if "label" in options.only:
            label(installation, options.workers, options.seconds, options.utterances, options.ahead)
        if "budget" in options.only:
            write(installation, "budget-of-5000", options.workers, UNTIL_FINISHED, "--max-utterances", 5000)
            describe_growth(installation, "budget-of-5000")
        if "fill" in options.only:
            write(installation, "fill-6000", options.workers, UNTIL_FINISHED, "--depth", 4)
            describe_growth(installation, "fill-6000")


if __name__ == "__main__":
    main()
