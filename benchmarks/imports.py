"""How fast the commands import utterances and labels, at a tenth of a size and then at all of it.

python -m benchmarks.imports [--rows 1700000] [--formats jsonl csv parquet] [--everything] [--file CORPUS]

Each figure is for the whole command, which also starts and stops PostgreSQL. CPU time includes the database's.
"""

import argparse
import json
import resource
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.corpus import synthetic_corpus, synthetic_labels
from benchmarks.installation import Installation, throwaway_installation
from dialoguegraph.writing.tables import save_table

SLUG = "imported"


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(installation: Installation, title: str, command: str, path: Path) -> float:
    """Run one import, print its line and return its seconds."""
    started, cpu, peak = time.perf_counter(), children_cpu(), 0
    arguments = installation.command(command, SLUG, path, "--json")
    with psutil.Popen(arguments, env=installation.environment, stdout=subprocess.PIPE) as process:
        while True:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            with suppress(subprocess.TimeoutExpired):
                report = json.loads(process.communicate(timeout=0.05)[0])
                break
    seconds, rows = time.perf_counter() - started, report["added"] + report["known"]
    print(
        f"{title:24}{rows:>11,} rows {seconds:6.1f} s {children_cpu() - cpu:6.1f} CPU s "
        f"{rows / seconds:>9,.0f} rows/s {peak / 1e6:6,.0f} MB",
        flush=True,
    )
    return seconds


def run(title: str, utterances: Path, labels: Path | None = None) -> float:
    """Import into an empty installation, and return the seconds that the utterances took."""
    with throwaway_installation() as installation:
        installation.run("create_project", SLUG)
        seconds = measure(installation, title, "import_dialogues", utterances)
        if labels:
            measure(installation, f"{title}, repeated", "import_dialogues", utterances)
            measure(installation, f"{title}, labels", "import_labels", labels)
        return seconds


def run_synthetic(rows: int, format: str, shape: str, everything: bool) -> float:
    with tempfile.TemporaryDirectory() as folder:
        utterances, labels = Path(folder, f"utterances.{format}"), Path(folder, f"labels.{format}")
        corpus = synthetic_corpus(rows, shape)
        save_table(corpus, utterances)
        if everything:
            save_table(synthetic_labels(corpus["id"][: rows // 3]), labels)
        del corpus
        return run(format, utterances, labels if everything else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_700_000)
    parser.add_argument("--formats", nargs="+", choices=["jsonl", "csv", "parquet", "xlsx"], default=["jsonl"])
    parser.add_argument("--shape", choices=["trees", "linear"], default="trees")
    parser.add_argument("--everything", action="store_true", help="also time a repeat, and as many labels")
    parser.add_argument("--file", type=Path, help="time this file of dialogues instead of synthetic ones")
    options = parser.parse_args()
    if options.file:
        run(options.file.name, options.file)
        return
    for format in options.formats:
        tenth = run_synthetic(options.rows // 10, format, options.shape, everything=False)
        whole = run_synthetic(options.rows, format, options.shape, options.everything)
        print(f"{format}: ten times the rows took {whole / tenth:.1f} times as long")


if __name__ == "__main__":
    main()
