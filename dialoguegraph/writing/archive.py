"""A folder as a stream of ZIP."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from dialoguegraph.writing.sink import Sink, chunks_of


def zip_chunks(folder: Path) -> Iterator[bytes]:
    """Members carry no date or owner, so the same files give the same bytes."""
    sink = Sink()
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            archive.compresslevel = 0 if path.suffix == ".parquet" else 1
            is_large = path.stat().st_size > 1 << 30
            name = path.relative_to(folder).as_posix()
            with path.open("rb") as file, archive.open(name, "w", force_zip64=is_large) as member:
                for chunk in chunks_of(file):
                    member.write(chunk)
                    yield sink.drain()
    yield sink.drain()
