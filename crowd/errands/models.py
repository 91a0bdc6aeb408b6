import json
import time
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models, transaction
from django.db.models import Q
from django.db.models.functions import Now

from crowd.hosting.disk import disk_warning
from crowd.storage.files import remove
from dialoguegraph.errors import Refused

# Its process runs at low priority, so a busy machine may keep it waiting.
SILENCE = timedelta(seconds=60)
RUNNING = Q(outcome="", seen_at__gt=Now() - SILENCE)
POLL_SECONDS = 0.2
STOPPED = "The work stopped before it finished, as on a restart or for lack of memory. See the server's log."


class Errand(models.Model):
    """Long work that an admin waits for. The machine that starts it does it, and any machine can tell how it stands."""

    name = models.CharField(max_length=100, primary_key=True)
    project = models.ForeignKey("crowd.Project", models.CASCADE, related_name="errands")
    # The function's dotted path.
    work = models.TextField()
    # These two are JSON as text, since jsonb would reorder a result's keys and refuse a NUL from a user's file.
    order = models.TextField()
    # Empty until the process has ended.
    outcome = models.TextField(blank=True)
    # Who asked for it, for the action log.
    actor = models.JSONField(null=True)
    progress = models.JSONField(default=dict)
    is_withdrawn = models.BooleanField(default=False)
    # The process renews it while it runs.
    seen_at = models.DateTimeField(db_default=Now())

    @property
    def folder(self) -> Path:
        """What the work leaves here is published when it ends."""
        return Path(settings.MEDIA_ROOT, "errands", self.name)

    @property
    def row(self) -> models.QuerySet["Errand"]:
        return Errand.objects.filter(pk=self.pk)

    @property
    def arguments(self) -> dict[str, Any]:
        return json.loads(self.order)

    @property
    def is_running(self) -> bool:
        return self.row.filter(RUNNING).exists()

    def result(self) -> Any:
        """Wait for the end, and return what the work returned or raise what it refused."""
        while self.is_running:
            time.sleep(POLL_SECONDS)
        outcome = json.loads(self.row.values_list("outcome", flat=True).first() or "{}")
        if not outcome:
            raise Refused(f"{STOPPED} {disk_warning()}".strip())
        if "refused" in outcome:
            raise Refused(outcome["refused"], field=outcome["field"])
        return outcome["result"]

    def end(self, **outcome: Any) -> None:
        """Record the result, or what was refused, or with neither that the process died. The first word stands."""
        with transaction.atomic():
            self.row.filter(outcome="").update(outcome=json.dumps(outcome), seen_at=Now())
            # Decided under the row's lock, so a withdrawal either is seen here or sees the errand ended.
            if not self.row.filter(is_withdrawn=False).exists():
                self.discard()

    def discard(self) -> None:
        remove(self.folder)
        self.row.delete()
