from django.db import models
from django.db.models import Q

from crowd.accounts.tokens import new_pseudonym


class Admin(models.Model):
    """Someone who runs projects. The owner runs all of them and may create more."""

    name = models.CharField(max_length=200)
    is_owner = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["is_owner"], condition=Q(is_owner=True), name="one_owner")]


class AdminToken(models.Model):
    class Purpose(models.TextChoices):
        SIGN_IN = "sign_in"
        API = "api"

    admin = models.ForeignKey(Admin, models.CASCADE, related_name="tokens")
    purpose = models.CharField(max_length=10, choices=Purpose)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True)


class Worker(models.Model):
    """One person in one project, or a rater or author known only from an imported file."""

    class Role(models.TextChoices):
        A = "A"
        B = "B"
        ANY = "any"
        ANNOTATOR = "annotator"
        RATER = "rater"
        IMPORTED = "imported"

    project = models.ForeignKey("crowd.Project", models.CASCADE, related_name="workers")
    pseudonym = models.CharField(max_length=20, default=new_pseudonym)
    # Who they are elsewhere: a marketplace id or the admin's note. It never leaves in an export of data.
    outside_id = models.CharField(max_length=200, blank=True)
    role = models.CharField(max_length=10, choices=Role)
    # Whether they label and review. Annotators always do; writers when the admin says so.
    judges = models.BooleanField(default=False)
    # Whether they take part in studies of models. Raters always do; others when the admin says so.
    rates = models.BooleanField(db_default=False, default=False)
    blocked = models.BooleanField(default=False)
    consent_version = models.PositiveIntegerField(default=0)
    # Null until they have taken the qualification test.
    qualified = models.BooleanField(null=True)
    # Overrides the project's cap.
    max_tasks = models.PositiveIntegerField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    # Running totals, written with each answer or ledger entry and checked by `audit`.
    answered = models.PositiveIntegerField(default=0, editable=False)
    earned = models.BigIntegerField(default=0, editable=False)
    last_answer_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "pseudonym"], name="one_worker_per_pseudonym")]


def duties_of(role: str, judges: bool) -> dict[str, bool]:
    """What a newcomer in this role does besides writing, as fields of a worker. `judges` is the admin's choice."""
    return {"judges": judges or role == Worker.Role.ANNOTATOR, "rates": role == Worker.Role.RATER}


class Link(models.Model):
    """A worker's secret. The same token opens their page and calls the API."""

    worker = models.ForeignKey(Worker, models.CASCADE, related_name="links")
    digest = models.CharField(max_length=64, unique=True)
    revoked = models.BooleanField(default=False)
    # Earnings from before this link, which it must not show.
    earned_before = models.BigIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    def shown_earnings(self, earned: int) -> int:
        """The part of its worker's running total that this link may show."""
        return earned - self.earned_before
