"""A project's live utterances in figures."""

from typing import TYPE_CHECKING

from crowd.projects.models import Project

if TYPE_CHECKING:
    from dialoguegraph.statistics import Statistics


def count_statistics(project: Project) -> "Statistics":
    # Arrow is slow to import, and most requests have no use for it.
    from crowd.exports.source import ProjectSource
    from dialoguegraph.statistics import describe
    from dialoguegraph.writing.catalogue import Needs

    return describe(ProjectSource(project, Needs.TREES))
