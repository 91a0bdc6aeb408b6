"""python -m training.serving SOCKET"""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from dialoguegraph.logs import log_crashes, set_up_logs
from training.serving.batching import Batcher
from training.serving.machine import GB, load_on, memory_of_machine
from training.serving.server import listening
from training.serving.shelf import Shelf

# Behind the web server, and ahead of training, for which nobody sits waiting.
NICENESS = 5


def positive(text: str) -> float:
    if not 0 < float(text) < 10**6:
        raise ValueError
    return float(text)


def parse_arguments(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m training.serving", description="Answer for saved models.")
    parser.add_argument("socket", type=Path, help="where to listen")
    parser.add_argument("--memory-gb", type=positive, help="for models' weights (default: half of the machine's)")
    parser.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")
    parser.add_argument("--threads", type=int, default=0, help="0 leaves one core free")
    return parser.parse_args(arguments)


def main(arguments: Sequence[str] | None = None) -> None:
    options = parse_arguments(arguments)
    set_up_logs()
    log_crashes()
    os.nice(NICENESS)
    # A thread that spins while it waits for another takes the time that the web server needs.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    limit = int(options.memory_gb * GB) if options.memory_gb else memory_of_machine() // 2
    batcher = Batcher(Shelf(limit, partial(load_on, options.device, options.threads)))
    try:
        with suppress(KeyboardInterrupt), listening(options.socket, batcher):
            batcher.run()
    except OSError as error:
        sys.exit(f"Cannot listen at {options.socket}: {error}")


if __name__ == "__main__":
    main()
