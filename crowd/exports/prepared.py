"""Downloads that cannot be sent as they are made. For a large project, an errand builds them first."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.http import StreamingHttpResponse

from crowd.errands.errand import start_errand
from crowd.errands.models import Errand
from crowd.exports.downloads import download
from crowd.exports.exporting import write_export
from crowd.projects.models import Project
from crowd.storage.files import fetch, release
from crowd.web.recent import is_large
from dialoguegraph.writing.catalogue import Export
from dialoguegraph.writing.sink import chunks_of


def start_preparing(project: Project, export: Export) -> Errand | None:
    """The errand that builds this export, or None if it can be sent straight away."""
    return None if export.streams or not is_large(project) else start_errand(project, prepare, **asdict(export))


def prepare(project: Project, errand: Errand, **choices: Any) -> dict[str, Any]:
    export = Export(**choices)
    path = errand.folder / f"export.{export.format}"
    write_export(project, export, path, progress=True)
    return {"file": path.name, "name": export.filename(project.slug), "size": path.stat().st_size}


def prepared_download(errand: Errand) -> StreamingHttpResponse:
    """Wait for the file and send it. It is kept only until it has been sent whole."""
    prepared = errand.result()

    def chunks() -> Iterator[bytes]:
        with (fetch(errand.folder) / prepared["file"]).open("rb") as file:
            # No copy stays behind for an erasure on another machine to miss.
            release(errand.folder)
            yield from chunks_of(file)
        errand.discard()

    response = download(chunks(), prepared["name"])
    response["Content-Length"] = prepared["size"]
    return response
