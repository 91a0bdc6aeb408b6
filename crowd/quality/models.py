from django.db import models
from django.db.models.functions import Now

from crowd.graph.models import UNCHECKED


class FlagQuerySet(models.QuerySet["Flag"]):
    def waiting(self) -> "FlagQuerySet":
        """Those that the admin has yet to judge."""
        return self.filter(state=Flag.State.OPEN, utterance__hidden=False)


class Flag(models.Model):
    """A reason for a person to look at an utterance. It changes neither the data nor anyone's pay."""

    class Reason(models.TextChoices):
        PASTED = "pasted", "Pasted"
        FAST = "fast", "Written very fast"
        REPEATED = "repeated", "Repeated by its writer"
        LANGUAGE = "language", "In the wrong language"
        WORD = "word", "On the word list"
        CONTACT = "contact", "Holds an e-mail address or phone number"
        REPORTED = "reported", "Reported by a worker"
        SKIPPED = "skipped", "Skipped by many workers"
        REVIEW = "review", "Failed peer review"
        WRITER = "writer", "Removed with all its writer's work"

    class State(models.TextChoices):
        OPEN = "open"
        DISMISSED = "dismissed"
        UPHELD = "upheld"

    # These record a removal, and so never wait in the queue.
    REMOVALS = (Reason.REVIEW, Reason.WRITER)

    project = models.ForeignKey("crowd.Project", related_name="flags", **UNCHECKED)
    utterance = models.ForeignKey("crowd.Utterance", related_name="flags", **UNCHECKED)
    reason = models.CharField(max_length=10, choices=Reason)
    # The word that matched, the reporter's note, or the kind of task that was skipped.
    detail = models.TextField(blank=True, db_default="")
    reporter = models.ForeignKey("crowd.Worker", null=True, related_name="reports", **UNCHECKED)
    state = models.CharField(max_length=10, choices=State, db_default=State.OPEN)
    created_at = models.DateTimeField(db_default=Now())

    objects = FlagQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["utterance"], name="flags_on"),
            models.Index(fields=["project", "state", "id"], name="moderation_queue"),
        ]
