"""Exporting a project. Arrow is imported on first use, so that web workers start small."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from django.http import StreamingHttpResponse

from crowd.exports.downloads import download
from crowd.projects.models import Project
from dialoguegraph.errors import Refused
from dialoguegraph.writing.catalogue import KINDS, Export

if TYPE_CHECKING:
    from dialoguegraph.progress import Tally
    from dialoguegraph.source import Source


def stream_export(
    project: Project, export: Export, *, progress: bool = False, tally: "Tally | None" = None
) -> Iterator[bytes]:
    from dialoguegraph.writing.exporting import export_chunks

    return export_chunks(_gather(project, export, progress), export, tally)


def write_export(project: Project, export: Export, path: Path, *, progress: bool = False) -> int:
    from dialoguegraph.writing.exporting import save_export

    return save_export(_gather(project, export, progress), export, path)


def export_download(project: Project, export: Export) -> StreamingHttpResponse:
    import pyarrow as pa

    def chunks() -> Iterator[bytes]:
        try:
            yield from stream_export(project, export)
        finally:
            # Otherwise each of the web server's threads keeps the memory of its largest export.
            pa.default_memory_pool().release_unused()

    return download(chunks(), export.filename(project.slug))


def check_topic(project: Project, export: Export) -> None:
    if export.topic is not None and not project.topics.filter(name=export.topic).exists():
        raise Refused(f"The project has no topic called {export.topic!r}.", field="topic")


def _gather(project: Project, export: Export, progress: bool) -> "Source":
    from crowd.exports.source import ProjectSource

    check_topic(project, export)
    return ProjectSource(project, KINDS[export.kind].needs, progress=progress)
