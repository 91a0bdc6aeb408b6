"""Export's speed and memory: against networkx, a download against the command, and ten times the rows.

python -m benchmarks.export [--rows 1700000] [--shape trees|linear] [--raters 0] [--also topic-pairs,huggingface]

Times are of whole commands, from start to exit. Memory is a command's peak resident size. This process stays small,
because a child's peak starts at its parent's.
"""

import argparse
import filecmp
import os
import shutil
import subprocess
import sys
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from benchmarks.installation import MANAGE, Installation, throwaway_installation

KINDS = ("pairs", "paths")
PRINT_DSN = """
from django.db import connection
from psycopg2.extensions import make_dsn
print(make_dsn(**{k: v for k, v in connection.get_connection_params().items() if isinstance(v, str | int)}))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __add__(self, other: "Cost") -> "Cost":
        peak = max(self.megabytes, other.megabytes)
        return Cost(self.seconds + other.seconds, self.cpu_seconds + other.cpu_seconds, peak)

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s {self.cpu_seconds:7.2f} s of its own CPU {self.megabytes:6.0f} MB"


def cost_of(installation: Installation, command: list[str]) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, env=installation.environment, cwd=MANAGE.parent, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{' '.join(command[1:4])} failed.")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6)


def fill(installation: Installation, slug: str, rows: int, options: argparse.Namespace) -> None:
    corpus, labels = installation.folder / "corpus.parquet", installation.folder / "labels.parquet"
    arguments = [rows, corpus, "--shape", options.shape]
    arguments += ["--labels", labels, "--raters", options.raters] if options.raters else []
    subprocess.run([sys.executable, "-m", "benchmarks.corpus", *map(str, arguments)], cwd=MANAGE.parent, check=True)
    installation.run("create_project", slug)
    installation.run("import_dialogues", slug, corpus)
    if options.raters:
        installation.run("import_labels", slug, labels)
    # Otherwise the first to read the new rows would pay for tidying them.
    installation.python("from django.db import connection; connection.cursor().execute('VACUUM ANALYZE')")


def export(installation: Installation, slug: str, kind: str, folder: Path) -> Cost:
    cost = cost_of(installation, installation.command("export", slug, kind, "--out", folder / f"{kind}.jsonl"))
    print(f"  export {kind:<12} {cost}", flush=True)
    return cost


def download_seconds(installation: Installation, slug: str, kind: str, path: Path) -> float:
    headers = {"Authorization": f"Bearer {installation.run('api_token').stdout.strip()}"}
    request = urllib.request.Request(f"{installation.url}/api/v1/projects/{slug}/exports/{kind}", headers=headers)
    start = time.perf_counter()
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply, path.open("wb") as out:
        shutil.copyfileobj(reply, out, 1 << 20)
    return time.perf_counter() - start


def check_same(ours: Path, theirs: Path) -> None:
    if not filecmp.cmp(ours, theirs, shallow=False):
        raise SystemExit(f"{theirs.name} differs from what the command wrote.")
    theirs.unlink()


def measure(installation: Installation, rows: int, options: argparse.Namespace) -> Cost:
    slug = f"rows-{rows}"
    ours, theirs = installation.folder / "ours", installation.folder / "theirs"
    theirs.mkdir(exist_ok=True)
    fill(installation, slug, rows, options)
    print(f"{rows:,} utterances as {options.shape}, with {options.raters} labels each")
    pairs, paths = (export(installation, slug, kind, ours) for kind in KINDS)
    both = pairs + paths

    if not options.raters:
        dsn = installation.python(PRINT_DSN).strip()
        plain = cost_of(installation, [sys.executable, "-m", "benchmarks.networkx_export", dsn, slug, str(theirs)])
        for kind in KINDS:
            check_same(ours / f"{kind}.jsonl", theirs / f"{kind}.jsonl")
        print(f"  networkx, both      {plain}\n  The commands are {plain.seconds / both.seconds:.1f} times as fast.")

    for kind, command in zip(KINDS, (pairs, paths), strict=True):
        seconds = download_seconds(installation, slug, kind, theirs / "download")
        check_same(ours / f"{kind}.jsonl", theirs / "download")
        print(f"  download {kind:<10} {seconds:7.2f} s, {seconds / command.seconds:.2f} times the command's time")
    for kind in options.also:
        shutil.rmtree(ours)
        export(installation, slug, kind, ours)
    shutil.rmtree(ours)
    return both


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_700_000)
    parser.add_argument("--shape", choices=["trees", "linear"], default="trees")
    parser.add_argument("--raters", type=int, default=0, help="labels for each utterance; any leaves out networkx")
    parser.add_argument("--also", type=lambda text: text.split(","), default=[], help="further kinds to time")
    options = parser.parse_args()
    with throwaway_installation() as installation:
        installation.serve()
        small, large = (measure(installation, rows, options) for rows in (options.rows // 10, options.rows))
    print(
        f"Ten times the rows cost {large.seconds / small.seconds:.1f} times the time "
        f"and {large.megabytes / small.megabytes:.2f} times the memory."
    )


if __name__ == "__main__":
    main()
