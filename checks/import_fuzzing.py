"""Damaged files of every kind and format through the importers: python -m checks.import_fuzzing

Each must be imported, or refused with a message and nothing stored. None may raise, hang, crash or fill the memory.
"""

import argparse
import faulthandler
import multiprocessing
import resource
import shutil
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import django

from benchmarks.installation import throwaway_installation
from checks.verdicts import confirm

HANG_SECONDS = 30
MOST_MEMORY = 3 * 2**30


def start_reader() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    django.setup()


def read_in_time(kind: str, path: Path) -> str:
    from checks.fuzzing.importing import Project, try_file

    faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
    try:
        return try_file(Project.objects.get(), kind, path)
    finally:
        faulthandler.cancel_dump_traceback_later()


def outcomes(numbers: range, path: Path) -> Iterator[tuple[int, str, str]]:
    """Each case's number, name and outcome, while `path` holds its file. They are read in a process that may die."""
    from checks.fuzzing.importing import write_case

    waiting = iter(numbers)
    while True:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), start_reader) as reader:
            for number in waiting:
                sample = write_case(number, path)
                name = f"{sample.kind}-{sample.format}"
                try:
                    yield number, name, reader.submit(read_in_time, sample.kind, path).result()
                except BrokenProcessPool:
                    yield number, name, f"The process hung or died on {sample.format}."
                    break
            else:
                return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=2500)
    parser.add_argument("--first", type=int, default=0, help="the first case's number, which is its seed")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save a file for each fault here")
    arguments = parser.parse_args()
    with throwaway_installation() as installation:
        installation.set_up_django()
        from checks.fuzzing.importing import ACCEPTED, REFUSED, make_project

        make_project(installation.folder)
        path, tally, faults = installation.folder / "case", Counter(), {}
        for number, name, outcome in outcomes(range(arguments.first, arguments.first + arguments.files), path):
            tally[outcome] += 1
            if outcome not in (ACCEPTED, REFUSED) and (fault := outcome.strip().splitlines()[-1][:50]) not in faults:
                faults[fault] = f"Case {number}, {name}:\n{outcome[-2000:]}"
                if arguments.keep:
                    arguments.keep.mkdir(parents=True, exist_ok=True)
                    shutil.copy(path, arguments.keep / f"{number}-{name}")
    print(f"Of {tally.total():,} files, {tally[ACCEPTED]:,} were imported and {tally[REFUSED]:,} refused.")
    confirm("No file raised an error, hung, crashed or was half stored", not faults, "\n".join(faults.values()))


if __name__ == "__main__":
    main()
