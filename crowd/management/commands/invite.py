from argparse import ArgumentParser
from typing import Any

from crowd.accounts.links import INVITED_ROLES, invite
from crowd.management.base import ProjectCommand, Result
from crowd.projects.models import Project
from crowd.recruiting.reach import links_are_local
from crowd.recruiting.workers import present_invitation


class Command(ProjectCommand):
    help = "Make a personal link for each of some new workers. A link is shown only once."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--role", required=True, choices=[role.value for role in INVITED_ROLES])
        parser.add_argument("--count", type=int, default=1, help="how many people (default 1)")
        parser.add_argument("--judges", action="store_true", help="let these writers label and review as well")

    def run(self, project: Project, role: str, count: int, judges: bool, **options: Any) -> Result:
        invitations = invite(project, role, count, judges)
        if links_are_local() and not options["json"]:
            self.stderr.write("These links work only on this computer. For others, set PUBLIC_URL.", str)
        text = "\n".join(f"{worker.pseudonym}  {url}" for worker, url, _ in invitations)
        return Result([present_invitation(invitation) for invitation in invitations], text)
