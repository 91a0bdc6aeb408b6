from django.contrib.postgres.fields import ArrayField
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from crowd.accounts.tokens import new_token

RATES = ["pay_write", "pay_label", "pay_review", "pay_rating", "pay_chat"]
AMOUNTS = [*RATES, "max_spend"]


def between(low: int, high: int) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


class Project(models.Model):
    """One campaign's settings. Amounts are in the currency's minor unit."""

    class State(models.TextChoices):
        OPEN = "open"
        WINDING_DOWN = "winding_down"
        PAUSED = "paused"

    slug = models.SlugField(unique=True)
    title = models.CharField(max_length=200, blank=True)
    language = models.CharField(max_length=20, default="en")
    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    admins = models.ManyToManyField("crowd.Admin", related_name="projects", blank=True)
    is_demo = models.BooleanField(default=False)
    # Keys the pseudonyms of imported people, so that a guessed e-mail address cannot be confirmed from an export.
    salt = models.CharField(max_length=64, default=new_token, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    # How many replies each utterance gets, one number per turn. Its length is the depth.
    branching = ArrayField(models.PositiveSmallIntegerField(validators=between(1, 50)), max_length=100)
    max_utterances = models.PositiveIntegerField(null=True, blank=True)
    max_length = models.PositiveIntegerField(default=500, validators=between(1, 20_000))
    lease_seconds = models.PositiveIntegerField(default=600, validators=between(1, 7 * 86_400))

    # [{"name", "title", "definition", "example"}, …]. Empty means the default scheme, which an import may replace.
    own_acts = models.JSONField(default=list, blank=True)
    raters = models.PositiveSmallIntegerField(default=3, validators=between(1, 100))
    reviewers = models.PositiveSmallIntegerField(default=3, validators=between(1, 100))
    gold_every = models.PositiveSmallIntegerField(default=10, validators=between(2, 1_000))

    currency = models.CharField(max_length=3, default="JPY")
    pay_write = models.PositiveIntegerField(default=4)
    pay_label = models.PositiveIntegerField(default=1)
    pay_review = models.PositiveIntegerField(default=1)
    pay_rating = models.PositiveIntegerField(default=2)
    pay_chat = models.PositiveIntegerField(default=30)
    max_spend = models.PositiveBigIntegerField(null=True, blank=True)

    time_zone = models.CharField(max_length=64, default="UTC")
    opens_at = models.TimeField(null=True, blank=True)
    closes_at = models.TimeField(null=True, blank=True)
    max_tasks = models.PositiveIntegerField(null=True, blank=True)

    instructions = models.TextField(blank=True)
    # The number of the consent text in force, or 0 when the project asks for none.
    consent_version = models.PositiveIntegerField(default=0)
    needs_qualification = models.BooleanField(default=False)
    exit_questionnaire = models.BooleanField(default=False)

    word_list = ArrayField(models.CharField(max_length=100), default=list, blank=True)
    hold_flagged = models.BooleanField(default=False)

    # The act classifier whose tags are exported as `predicted_act`.
    tagger = models.ForeignKey("crowd.TrainedModel", models.SET_NULL, null=True, editable=False, related_name="+")

    @property
    def name(self) -> str:
        return self.title or self.slug

    @property
    def depth(self) -> int:
        return len(self.branching)
