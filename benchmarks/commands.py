"""How long every command takes, for a small and a large project, while `serve` runs.

The commands come from their folder. One that serves or runs a model has a benchmark of its own, and here only starts.
"""

import argparse
import pkgutil
import resource
import time
from collections.abc import Iterator

from benchmarks.built import SLUG, SMALL, add_options, served_campaign
from benchmarks.calls import DIALOGUE
from benchmarks.installation import Installation
from crowd.management import commands

FILES = {
    "topics.csv": b"topic,opener\nTea,Do you drink tea?\n",
    "dialogue.csv": DIALOGUE,
    "labels.csv": b"task,worker,label\nx,someone,O\n",
}
# FOLDER holds the files above.
QUICK = [
    "help",
    "admin_link",
    "api_token",
    "create_project another",
    f"invite {SLUG} --role A",
    f"import_topics {SLUG} FOLDER/topics.csv",
    f"import_dialogues {SLUG} FOLDER/dialogue.csv",
    f"import_labels {SLUG} FOLDER/labels.csv",
    f"snapshot {SLUG} --list",
    "backup --list",
]
# These read or rewrite the whole project. `restore` needs the server to have stopped, so it comes last.
HEAVY = [
    f"open_labelling {SLUG} --sample 100",
    f"agreement {SLUG}",
    f"export {SLUG} pairs --out FOLDER/pairs.jsonl",
    f"snapshot {SLUG}",
    f"audit {SLUG}",
    f"payout {SLUG}",
    "backup FOLDER/backup.zip",
    "restore FOLDER/backup.zip --replace",
]


def only_started() -> list[str]:
    timed = {line.split()[0] for line in QUICK + HEAVY}
    return [f"{module.name} --help" for module in pkgutil.iter_modules(commands.__path__) if module.name not in timed]


def time_all(installation: Installation, lines: list[str]) -> Iterator[tuple[str, str]]:
    for name, content in FILES.items():
        (installation.folder / name).write_bytes(content)
    for line in lines:
        if line.startswith("restore"):
            installation.stop()
        started, used = time.perf_counter(), _cpu_of_children()
        installation.run(*(word.replace("FOLDER", str(installation.folder)) for word in line.split()))
        yield line, f"{time.perf_counter() - started:8.2f}{_cpu_of_children() - used:8.2f}"


def _cpu_of_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser)
    parser.add_argument("--heavy", action="store_true", help="also what reads or rewrites the whole large project")
    parser.add_argument("--only", nargs="+", metavar="COMMAND")
    options = parser.parse_args()
    plans = {SMALL: only_started() + QUICK + HEAVY, options.rows: QUICK + (HEAVY if options.heavy else [])}
    for rows, lines in plans.items():
        print(f"{'seconds':>8}{'own CPU':>8}  {rows:,} utterances")
        with served_campaign(rows, options.keep) as installation:
            wanted = [line for line in lines if not options.only or line.split()[0] in options.only]
            for line, times in time_all(installation, wanted):
                print(f"{times}  {line}", flush=True)


if __name__ == "__main__":
    main()
