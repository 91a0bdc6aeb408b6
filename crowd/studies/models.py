import secrets

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from crowd.graph.models import UNCHECKED
from crowd.studies.protocols import PROTOCOLS, Protocol

HUMAN = "human"


def new_alias() -> str:
    return secrets.token_hex(6)


class Study(models.Model):
    class State(models.TextChoices):
        PREPARING = "preparing"
        PAUSED = "paused"
        OPEN = "open"
        # For good, as its models may have been deleted since.
        ENDED = "ended"

    project = models.ForeignKey("crowd.Project", models.CASCADE, related_name="studies")
    # For admins alone, as it may name the models.
    title = models.CharField(max_length=200)
    protocol = models.CharField(max_length=20)
    state = models.CharField(max_length=10, choices=State, default=State.PREPARING)
    bots = ArrayField(models.TextField())
    # The true reply is rated among the models'.
    human = models.BooleanField()
    items = models.PositiveIntegerField()
    turns = models.PositiveSmallIntegerField()
    raters = models.PositiveSmallIntegerField()
    seed = models.PositiveIntegerField()
    # The errand that prepares it.
    errand = models.CharField(max_length=100, blank=True)
    # Why a model last failed to answer, until it answers again. Raters never see it.
    problem = models.TextField(blank=True)
    created_at = models.DateTimeField(db_default=Now())

    @property
    def rules(self) -> Protocol:
        return PROTOCOLS[self.protocol]

    @property
    def speakers(self) -> list[str]:
        return [*self.bots, HUMAN] if self.human else self.bots


class TrialQuerySet(models.QuerySet["Trial"]):
    def counted(self) -> "TrialQuerySet":
        """The trials that enter results and exports."""
        return self.filter(Q(task=None) | Q(task__state="accepted"), removed=False, item__hidden=False)


class Trial(models.Model):
    """One context or opener put to every model. A task covers all of it, so each person meets each model equally.

    Where people chat, the opener's trial stays empty, and each chat task adds one of its own.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="trials")
    # Its item's place in the study, from 0.
    number = models.PositiveIntegerField()
    # The opener, or the true reply to the context.
    item = models.ForeignKey("crowd.Utterance", related_name="trials", **UNCHECKED)
    task = models.OneToOneField("crowd.Task", models.DO_NOTHING, null=True, related_name="chats")
    # With the rest of the work of whoever chatted, and for good if their text was erased.
    removed = models.BooleanField(default=False)
    erased = models.BooleanField(default=False)
    created_at = models.DateTimeField(db_default=Now())

    objects = TrialQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], condition=Q(task=None), name="one_trial_per_item")
        ]


class Conversation(models.Model):
    """What follows a trial's context with one model."""

    class Ending(models.TextChoices):
        GAVE_UP = "gave_up"
        REPEATED = "repeated"
        LIMIT = "limit"

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="conversations", db_index=False)
    model = models.TextField()
    # The random id that raters see. Equal conversations of a trial share it, and are shown and rated once.
    alias = models.CharField(max_length=12, default=new_alias)
    # Empty for the human control, whose text is read from the item so that erasing its author reaches it.
    lines = ArrayField(models.TextField(), default=list)
    # Its place among a person's chats, from 1.
    position = models.PositiveSmallIntegerField(null=True)
    # What ended it or else first would have, and the utterances up to there, with the opener. Unset while it goes on.
    ending = models.CharField(max_length=10, choices=Ending, blank=True)
    length = models.PositiveSmallIntegerField(null=True)
    # Set while a request is asking the model for the next line.
    asked_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["trial", "model"], name="one_conversation_per_model")]

    @property
    def texts(self) -> list[str]:
        return [self.trial.item.text] if self.model == HUMAN else self.lines


class Rating(models.Model):
    """A person's score for one line of a conversation, or for the whole of it."""

    WHOLE = 0

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="ratings", db_index=False)
    # From 1, or `WHOLE`.
    turn = models.PositiveSmallIntegerField()
    question = models.CharField(max_length=20)
    worker = models.ForeignKey("crowd.Worker", models.CASCADE, related_name="ratings")
    task = models.ForeignKey("crowd.Task", models.DO_NOTHING, related_name="ratings")
    score = models.PositiveSmallIntegerField()
    # Where the conversation stood on the rater's page, from 1.
    position = models.PositiveSmallIntegerField()
    removed = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["conversation", "turn", "question", "worker"], name="one_rating_each"),
            models.CheckConstraint(condition=Q(score__lte=2), name="score_on_the_scale"),
        ]
