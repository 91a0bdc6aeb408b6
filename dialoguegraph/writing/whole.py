"""Files and folders that appear under their name only once they are complete."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from dialoguegraph.errors import Refused


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """An open file that replaces `path` if the block succeeds, and vanishes if not."""
    if path.is_dir():
        raise Refused(f"{path} is a folder. Give the name of a file.", field="out")
    if path.exists() and not path.is_file():
        # A pipe or a device such as /dev/null is there to be written to, not replaced.
        with path.open("wb") as out:
            yield out
    else:
        with _draft_of(path) as draft, draft.open("wb") as out:
            yield out


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """An empty folder that becomes `path` if the block succeeds. Nothing that is already there is overwritten."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise Refused(f"{path} already exists. Give the name of a new or empty folder.", field="out")
    with _draft_of(path) as draft:
        draft.mkdir()
        yield draft


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    target = path.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        # Beside the target, as a rename is atomic only within one file system.
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=target.parent) as scratch:
            draft = Path(scratch) / "draft"
            yield draft
            draft.replace(target)
    except OSError as error:
        raise Refused(f"{path} cannot be written: {error.strerror or error}.", field="out") from error
