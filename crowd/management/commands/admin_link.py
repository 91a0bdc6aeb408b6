from typing import Any

from crowd.accounts.admins import owner, sign_in_link
from crowd.management.base import Command as BaseCommand
from crowd.management.base import Result


class Command(BaseCommand):
    help = "Print a link that signs the owner in, once."

    def run(self, **options: Any) -> Result:
        link = sign_in_link(owner())
        return Result(link, link)
