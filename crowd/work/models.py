from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.db.models.functions import Coalesce, Now

from crowd.graph.models import UNCHECKED


class Kind(models.TextChoices):
    WRITE = "write"
    LABEL = "label"
    REVIEW = "review"
    RATE = "rate"
    CHAT = "chat"


class Queue(models.TextChoices):
    """Who a slot waits for. A writing queue is named after the role that speaks."""

    A = "A"
    B = "B"
    LABEL = "label"
    GOLD = "gold"
    REVIEW = "review"
    RATE = "rate"
    CHAT = "chat"


MAX_CHAIN = 10
QUEUES = {
    Kind.WRITE: [Queue.A, Queue.B],
    Kind.LABEL: [Queue.LABEL, Queue.GOLD],
    Kind.REVIEW: [Queue.REVIEW],
    Kind.RATE: [Queue.RATE],
    Kind.CHAT: [Queue.CHAT],
}
STUDY_KINDS = (Kind.CHAT, Kind.RATE)
# In a unique index, nulls would all differ.
_TRIAL = Coalesce("trial", 0, output_field=models.BigIntegerField())


class Slot(models.Model):
    """One unit of work that one person may do: a reply, an opinion on a chain of utterances, or a study's trial."""

    class State(models.TextChoices):
        OPEN = "open"
        # Waits for the admin to judge a flag, and keeps its share of the budget meanwhile.
        HELD_BACK = "held_back"
        # Its utterance is hidden, or so many skipped it that it is abandoned.
        CLOSED = "closed"
        DONE = "done"

    UNDONE = (State.OPEN, State.HELD_BACK, State.CLOSED)

    project = models.ForeignKey("crowd.Project", related_name="slots", **UNCHECKED)
    queue = models.CharField(max_length=10, choices=Queue)
    # The utterance to reply to, or the first of the chain.
    item = models.ForeignKey("crowd.Utterance", related_name="slots", **UNCHECKED)
    # Each study puts an item to people anew, so the same utterance counts as another item in each trial.
    trial = models.ForeignKey("crowd.Trial", null=True, related_name="slots", **UNCHECKED)
    number = models.IntegerField()
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    # A chain's utterances, parents first. Only the first `size` of them are live; pay is per unit of size.
    chain = ArrayField(models.BigIntegerField(), default=list)
    size = models.SmallIntegerField(default=1)
    # The authors of the item, who may not take the slot.
    barred = ArrayField(models.BigIntegerField(), default=list)

    # Its place among the queue's fresh slots, lowest first.
    rank = models.FloatField()
    # It continues an open dialogue, where another writing slot would start a branch.
    continues = models.BooleanField(default=False)
    # Offered before all fresh slots: it continues a dialogue, or someone took it and did not finish.
    urgent = models.BooleanField(default=False)
    # The utterances that it takes to finish a dialogue from here; 0 for a chain.
    length = models.SmallIntegerField(default=0)
    # What the budget has set aside for it: utterances (0 or `length`), and money.
    reserved = models.SmallIntegerField(default=0)
    funds = models.BigIntegerField(default=0)

    holder = models.ForeignKey("crowd.Worker", null=True, related_name="+", **UNCHECKED)
    leased_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint("item", "queue", "number", _TRIAL, name="one_slot_per_number")]
        indexes = [
            models.Index(fields=["project", "queue", "urgent", "rank"], condition=Q(state="open"), name="next_slot"),
            models.Index(fields=["project", "state", "queue"], name="slots_by_state"),
            models.Index(fields=["trial"], condition=Q(trial__isnull=False), name="slots_of_trial"),
        ]


class TaskQuerySet(models.QuerySet["Task"]):
    def in_hand(self) -> "TaskQuerySet":
        return self.filter(state=Task.State.HELD, expires_at__gt=Now())


class Task(models.Model):
    """One worker's lease on a slot. There is one per worker and item for good, so nobody gets an item twice."""

    class State(models.TextChoices):
        HELD = "held"
        # The lease ran out and the worker asked for other work. They may be given the item again.
        LAPSED = "lapsed"
        SKIPPED = "skipped"
        ACCEPTED = "accepted"
        LATE = "late"

    project = models.ForeignKey("crowd.Project", related_name="tasks", **UNCHECKED)
    worker = models.ForeignKey("crowd.Worker", related_name="tasks", **UNCHECKED)
    slot = models.ForeignKey(Slot, related_name="tasks", **UNCHECKED)
    item = models.ForeignKey("crowd.Utterance", related_name="tasks", **UNCHECKED)
    trial = models.ForeignKey("crowd.Trial", null=True, related_name="+", **UNCHECKED)
    kind = models.CharField(max_length=10, choices=Kind)
    state = models.CharField(max_length=10, choices=State)
    # The slot's size and its price when the task was given out.
    size = models.SmallIntegerField()
    price = models.BigIntegerField()
    consent_version = models.PositiveIntegerField()
    # The rank of the last fresh slot that the worker had been given, so that the next search can start there.
    bookmark = models.FloatField(default=0)
    started_at = models.DateTimeField(db_default=Now())
    expires_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)
    # The utterance that an accepted writing task became.
    reply = models.ForeignKey("crowd.Utterance", null=True, related_name="+", **UNCHECKED)
    # A late answer, kept outside the data.
    late_answer = models.JSONField(null=True)

    objects = TaskQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint("item", "kind", "worker", _TRIAL, name="one_task_per_item"),
            models.UniqueConstraint(fields=["worker", "kind"], condition=Q(state="held"), name="one_held_task"),
        ]
        indexes = [
            models.Index(fields=["worker", "kind", "started_at"], name="latest_task"),
            models.Index(fields=["project", "ended_at"], name="tasks_over_time"),
        ]


class Budget(models.Model):
    """What a project has used or promised. A figure is kept up only while the project has a cap on it."""

    project = models.OneToOneField("crowd.Project", models.CASCADE, primary_key=True, related_name="budget")
    # Live written utterances, and those reserved to finish open dialogues.
    utterances = models.BigIntegerField(default=0)
    # The ledger's sum, and the funds set aside for tasks in hand.
    money = models.BigIntegerField(default=0)
    # How many subtrees each split has been given.
    subtrees = models.JSONField(default=dict)
