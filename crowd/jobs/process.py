"""Start `python -m training`, which is the only way that this package reaches torch."""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from dialoguegraph.errors import Refused

TETHER = Path(__file__).with_name("tether.py")
# The folder that holds the three packages, in a checkout and in an installation alike.
PACKAGES = Path(__file__).resolve().parents[2]
LIBRARIES = ("torch", "transformers", "accelerate", "sentencepiece", "sklearn", "sacrebleu")


def installation_advice() -> str:
    """Empty if nothing is missing."""
    missing = ", ".join(name for name in LIBRARIES if find_spec(name) is None)
    # This Python's pip finds the package already there. Any other would look for one of that name in the index.
    return missing and (
        f"Models need libraries that are not installed here ({missing}). Install them, and then start DialogueGraph "
        f'again: {shlex.quote(sys.executable)} -m pip install "dialoguegraph[train]"'
    )


def require_training_libraries() -> None:
    if advice := installation_advice():
        raise Refused(advice)


def run_in_front(arguments: list[str]) -> NoReturn:
    """Give `python -m training` this command's terminal, and end as it ends."""
    require_training_libraries()
    sys.exit(subprocess.call([sys.executable, "-m", "training", *arguments], cwd=PACKAGES))


@contextmanager
def tethered(command: list[str], log: Path, environment: dict[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    """Run a command that cannot outlive this block or this process. Its output is appended to `log`."""
    # A new group and not a new session: Linux weighs priorities only within a session.
    with (
        log.open("ab") as output,
        subprocess.Popen(
            [sys.executable, "-I", "-S", str(TETHER), *command],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.STDOUT,
            cwd=PACKAGES,
            env={**os.environ, "PYTHONUNBUFFERED": "1", **environment},
            process_group=0,
        ) as process,
    ):
        yield process
