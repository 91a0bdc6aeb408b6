from django.contrib.postgres.functions import RandomUUID
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from crowd.accounts.models import duties_of
from crowd.projects.models import between


class Entrance(models.Model):
    """An address at which people join by themselves. It is signed with the secret key, so none is stored."""

    class Kind(models.TextChoices):
        OPEN = "open", "Open link"
        PROLIFIC = "prolific", "Prolific study"
        ONE_USE = "one_use", "One-use link"

    class Role(models.TextChoices):
        BALANCED = "balanced", "Writers, balanced between A and B"
        A = "A", "Writers in role A"
        B = "B", "Writers in role B"
        ANY = "any", "Writers in either role"
        ANNOTATOR = "annotator", "Annotators"
        RATER = "rater", "Raters of models"

    project = models.ForeignKey("crowd.Project", models.CASCADE, related_name="entrances")
    # What its address signs. Its number would not do, as a restore gives numbers out again.
    nonce = models.UUIDField(db_default=RandomUUID(), unique=True, editable=False)
    kind = models.CharField(max_length=10, choices=Kind)
    role = models.CharField(max_length=10, choices=Role, default=Role.BALANCED)
    judges = models.BooleanField(default=False)
    # How many people may join here, and how many have.
    max_joins = models.PositiveIntegerField(default=100, validators=between(1, 100_000))
    joins = models.PositiveIntegerField(default=0, editable=False)
    closed = models.BooleanField(default=False)
    # A visit of at least `min_tasks` tasks ends with the first code, and a shorter one with the second.
    completion_code = models.CharField(max_length=50, blank=True)
    no_work_code = models.CharField(max_length=50, blank=True)
    min_tasks = models.PositiveIntegerField(default=1, validators=between(0, 100_000))
    created_at = models.DateTimeField(db_default=Now(), editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "completion_code"], condition=Q(kind="one_use"), name="one_person_per_code"
            )
        ]

    @property
    def duties(self) -> dict[str, bool]:
        return duties_of(self.role, self.judges)


class Visit(models.Model):
    """One arrival at an entrance. A Prolific participant makes one per submission, all as the same worker."""

    link = models.OneToOneField("crowd.Link", models.CASCADE, related_name="visit")
    entrance = models.ForeignKey(Entrance, models.CASCADE, related_name="visits")
    # The participant's id at Prolific.
    participant = models.CharField(max_length=64, blank=True, db_index=True)
    answered_before = models.PositiveIntegerField(default=0)


class ConsentText(models.Model):
    """What workers agreed to. A text is never edited: a change is a new version."""

    project = models.ForeignKey("crowd.Project", models.CASCADE, related_name="consent_texts", db_index=False)
    version = models.PositiveIntegerField()
    text = models.TextField()
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="one_text_per_version")]


class Qualification(models.Model):
    """The test that a project's workers take once, before their first task."""

    project = models.OneToOneField("crowd.Project", models.CASCADE, primary_key=True, related_name="qualification")
    # [{"prompt", "choices", "answer"}, …]. The answer is one of the choices.
    questions = models.JSONField()
    pass_mark = models.PositiveSmallIntegerField()


class Feedback(models.Model):
    """A worker's answers to the exit questionnaire."""

    worker = models.OneToOneField("crowd.Worker", models.CASCADE, primary_key=True, related_name="feedback")
    interest = models.PositiveSmallIntegerField(validators=between(1, 5))
    comment = models.TextField(blank=True)
    created_at = models.DateTimeField(db_default=Now())


class Erasure(models.Model):
    """The record that a worker was erased. Their pseudonym and ledger entries remain."""

    worker = models.OneToOneField("crowd.Worker", models.CASCADE, primary_key=True, related_name="erasure")
    text_erased_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(db_default=Now())
