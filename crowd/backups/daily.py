"""The daily backup under `serve`. It runs as a command of its own, so that a failure stops nothing else."""

import time
from dataclasses import dataclass

from django.conf import settings

from crowd.backups.history import has_todays_backup
from crowd.hosting.children import Child
from crowd.storage.files import is_shared

RETRY_SECONDS = 3600


@dataclass
class DailyBackup(Child):
    name: str = "daily backup"
    command: tuple[str, ...] = ("crowd", "backup", "--daily", "--if-due")
    next_look: float = 0

    def postpone(self) -> None:
        self.next_look = time.time() + RETRY_SECONDS

    def revive(self) -> None:
        is_idle = self.process is None or self.has_died()
        if settings.BACKUP_DAYS and is_idle and time.time() >= self.next_look:
            self.postpone()
            # The command asks the shared storage, as this process must not wait for it.
            if is_shared() or not has_todays_backup():
                self.start()
