import uuid
from pathlib import Path

from django.conf import settings
from django.db import models


class Snapshot(models.Model):
    """A project's data at one moment. The row is made once the folder is complete, and neither changes afterwards."""

    project = models.ForeignKey("crowd.Project", models.CASCADE, related_name="snapshots", db_index=False)
    name = models.CharField(max_length=100)
    path = models.UUIDField(default=uuid.uuid4, editable=False)
    # A copy of the folder's manifest.json.
    manifest = models.JSONField()
    size = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_snapshot_per_name")]

    @property
    def folder(self) -> Path:
        return Path(settings.MEDIA_ROOT, "snapshots", self.path.hex)

    @property
    def counts(self) -> dict[str, int]:
        return self.manifest["counts"]
