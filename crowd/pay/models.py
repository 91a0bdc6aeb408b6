from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from crowd.graph.models import UNCHECKED


class Payout(models.Model):
    """A frozen list of what was owed at one moment."""

    project = models.ForeignKey("crowd.Project", models.CASCADE, related_name="payouts")
    created_at = models.DateTimeField(db_default=Now())


class Entry(models.Model):
    """A line of the ledger, in minor units. A trigger lets nothing change but its joining one payout."""

    class Reason(models.TextChoices):
        TASK = "task"
        BONUS = "bonus"
        WITHHELD = "withheld"

    project = models.ForeignKey("crowd.Project", related_name="entries", **UNCHECKED)
    worker = models.ForeignKey("crowd.Worker", related_name="entries", **UNCHECKED)
    reason = models.CharField(max_length=10, choices=Reason)
    amount = models.BigIntegerField()
    task = models.ForeignKey("crowd.Task", null=True, related_name="entries", **UNCHECKED)
    # Shown to the worker.
    note = models.TextField(blank=True, db_default="")
    payout = models.ForeignKey(Payout, null=True, related_name="entries", **UNCHECKED)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task"], name="one_earning_per_task"),
            models.CheckConstraint(condition=Q(amount__gte=0) | Q(reason="withheld"), name="only_withholding_deducts"),
        ]
        indexes = [models.Index(fields=["project", "payout", "worker"], name="entries_by_payout")]


class PayoutLine(models.Model):
    """The sum of one worker's entries in a payout."""

    payout = models.ForeignKey(Payout, models.CASCADE, related_name="lines", db_index=False)
    worker = models.ForeignKey("crowd.Worker", models.CASCADE, related_name="payout_lines")
    amount = models.PositiveBigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["payout", "worker"], name="one_line_per_worker")]
