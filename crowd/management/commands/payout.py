from typing import Any

from crowd.management.base import ProjectCommand, Result
from crowd.pay.money import format_money
from crowd.pay.payouts import amounts, create_payout
from crowd.projects.models import Project


class Command(ProjectCommand):
    help = "Freeze what the workers are owed, and list it. The Pay page keeps every payout for download."

    def run(self, project: Project, **options: Any) -> Result:
        owed = amounts(create_payout(project))
        lines = [f"{line['worker']}  {format_money(line['amount'], project.currency):>12}" for line in owed]
        return Result(owed, "\n".join(lines) or "Nothing is owed.")
