"""Responses that a browser saves and never shows."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

if TYPE_CHECKING:
    import pyarrow as pa

CONTENT_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".jsonl": "application/jsonl",
    ".parquet": "application/vnd.apache.parquet",
    ".txt": "text/plain; charset=utf-8",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".zip": "application/zip",
}


def download(content: bytes | Iterable[bytes], filename: str) -> StreamingHttpResponse:
    """Send bytes, or chunks as they are made, as an attachment. `filename` may hold any text.

    The first chunk is made now, so that a refusal is still an ordinary error. A later failure breaks the connection
    before the closing chunk, and the browser reports a failed download.
    """
    chunks = filter(None, [content] if isinstance(content, bytes) else content)
    name = "".join(character if character.isalnum() or character in "._-" else "_" for character in filename)
    return StreamingHttpResponse(
        _resumed(next(chunks, b""), chunks),
        content_type=CONTENT_TYPES.get(Path(name).suffix, "application/octet-stream"),
        headers={
            "Content-Disposition": content_disposition_header(True, name),
            "Cache-Control": "no-store",
            "X-Content-Type-Options": "nosniff",
        },
    )


def table_download(table: "pa.Table", filename: str) -> StreamingHttpResponse:
    """Send a table in the format that `filename` ends in: csv, xlsx, jsonl or parquet."""
    from dialoguegraph.writing.tables import table_chunks

    return download(table_chunks(table, Path(filename).suffix[1:]), filename)


def _resumed(first: bytes, rest: Iterator[bytes]) -> Iterator[bytes]:
    """A generator, which Django closes when the browser goes away. That frees the export's temporary files."""
    yield first
    yield from rest
