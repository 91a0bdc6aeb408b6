"""Files and folders that appear under their name only once they are complete."""

import gzip
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from dialoguegraph.errors import Refused


def save_chunks(chunks: Iterable[bytes], path: Path) -> None:
    """Write a file, gzipped if its name ends in `.gz`. If this fails, what was at `path` is untouched."""
    if path.is_dir():
        raise Refused(f"{path} is a folder. Give the name of a file.", field="out")
    # A pipe, or a device such as /dev/null, is there to be written to and must not be replaced.
    is_stream = path.exists() and not path.is_file()
    with nullcontext(path) if is_stream else draft_of(path) as draft, draft.open("wb") as out:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile(filename="", fileobj=out, mode="wb", compresslevel=3, mtime=0) as packed:
                packed.writelines(chunks)
        else:
            out.writelines(chunks)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """An empty folder that becomes `path` if the block succeeds. Nothing that is already there is overwritten."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise Refused(f"{path} already exists. Give the name of a new or empty folder.", field="out")
    with draft_of(path) as draft:
        draft.mkdir()
        yield draft


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A free name. What the block puts there becomes `path` if it succeeds."""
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
