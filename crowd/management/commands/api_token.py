from typing import Any

from crowd.accounts.admins import new_api_token, owner
from crowd.management.base import Command as BaseCommand
from crowd.management.base import Result


class Command(BaseCommand):
    help = "Print a new token for the admin API and the chat API. Revoke it on the Account page."

    def run(self, **options: Any) -> Result:
        token = new_api_token(owner())
        return Result(token, token)
