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
    from dialoguegraph.source import Source


def stream_export(project: Project, export: Export, *, progress: bool = False) -> Iterator[bytes]:
    from dialoguegraph.writing.exporting import export_chunks

    return export_chunks(_gather(project, export, progress), export)


def write_export(project: Project, export: Export, path: Path, *, progress: bool = False) -> None:
    from dialoguegraph.writing.exporting import save_export

    save_export(_gather(project, export, progress), export, path)


def export_download(project: Project, export: Export) -> StreamingHttpResponse:
    return download(stream_export(project, export), export.filename(project.slug))


def _gather(project: Project, export: Export, progress: bool) -> "Source":
    from crowd.exports.source import ProjectSource

    if export.topic is not None and not project.topics.filter(name=export.topic).exists():
        raise Refused(f"The project has no topic called {export.topic!r}.", field="topic")
    return ProjectSource(project, KINDS[export.kind].needs, progress=progress)
