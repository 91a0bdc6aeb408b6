from django.db import models
from django.db.models.functions import Now


class Action(models.Model):
    """One thing that an admin did. A trigger keeps the table append-only, so it must hold nothing to erase."""

    class Via(models.TextChoices):
        PAGE = "page", "Page"
        API = "api", "API"
        COMMAND = "command", "Command"

    class Subject(models.TextChoices):
        ACCESS = "access", "Admins and access"
        SETTINGS = "settings", "Settings"
        PEOPLE = "people", "People"
        PAY = "pay", "Pay"
        DATA = "data", "Dialogues and labels"
        EXPORTS = "exports", "Exports and backups"
        MODELS = "models", "Models and studies"

    # Null for what concerns the whole installation.
    project = models.ForeignKey("crowd.Project", models.PROTECT, null=True, related_name="actions")
    # A name, since the log outlasts the admin.
    admin = models.CharField(max_length=200)
    via = models.CharField(max_length=10, choices=Via)
    subject = models.CharField(max_length=10, choices=Subject)
    text = models.TextField()
    created_at = models.DateTimeField(db_default=Now())
