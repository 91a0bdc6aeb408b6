from typing import Any

from crowd.audit.rules import CHECKS, audit
from crowd.management.base import ProjectCommand, Result
from crowd.projects.models import Project


class Command(ProjectCommand):
    help = "Check the rules that must always hold, and list what breaks them."

    def run(self, project: Project, **options: Any) -> Result:
        breaches = audit(project)
        return Result(
            {"checks": len(CHECKS), "breaches": [breach._asdict() for breach in breaches]},
            "" if breaches else f"All {len(CHECKS)} checks pass.",
            failure="\n".join(map(str, breaches)),
        )
