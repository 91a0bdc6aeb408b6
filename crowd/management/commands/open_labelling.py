from typing import Any

from django.core.management.base import CommandParser

from crowd.agreement.progress import describe_opened
from crowd.labelling.offers import open_judging
from crowd.management.base import ProjectCommand, Result
from crowd.projects.models import Project
from crowd.work.models import Kind


class Command(ProjectCommand):
    help = "Offer the complete dialogues that have not been offered yet to annotators."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--sample", type=int, metavar="N", help="offer N dialogues at random")
        parser.add_argument("--review", action="store_true", help="open peer review instead of act labelling")

    def run(self, project: Project, sample: int | None, review: bool, **options: Any) -> Result:
        kind = Kind.REVIEW if review else Kind.LABEL
        opened = open_judging(project, kind, sample)
        return Result(opened._asdict(), describe_opened(kind, opened))
