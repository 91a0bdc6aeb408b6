import secrets
from typing import Any

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import MD5, Lower, Now

# PostgreSQL checks a foreign key row by row, which would take most of a large import's time. Rows of the large tables
# are never deleted while others point at them, and `audit` checks the references instead.
UNCHECKED: dict[str, Any] = {"on_delete": models.DO_NOTHING, "db_constraint": False, "db_index": False}


def new_key() -> str:
    return f"u-{secrets.token_hex(8)}"


class Topic(models.Model):
    project = models.ForeignKey("crowd.Project", models.CASCADE, related_name="topics", db_index=False)
    name = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_topic_per_name")]


class UtteranceQuerySet(models.QuerySet["Utterance"]):
    def live(self) -> "UtteranceQuerySet":
        """The utterances that count: neither removed nor below one that is."""
        return self.filter(hidden=False)

    def written(self) -> "UtteranceQuerySet":
        """What workers wrote here: no openers and no imports."""
        return self.filter(number__isnull=False)

    def openers(self) -> "UtteranceQuerySet":
        return self.filter(turn=0)

    def dialogue_ends(self) -> "UtteranceQuerySet":
        """The last utterance of each complete dialogue."""
        return self.live().filter(~Exists(Utterance.objects.live().filter(parent=OuterRef("pk"))), can_end=True)


class Utterance(models.Model):
    """A node of the Dialogue-Graph. A parent's id is always lower than its replies', so id order is parents first."""

    project = models.ForeignKey("crowd.Project", related_name="utterances", **UNCHECKED)
    # The id that users see. Imported ids are kept; generated ones are random, so that no file can hold them by chance.
    key = models.TextField(db_collation="C")
    parent = models.ForeignKey("self", null=True, related_name="replies", **UNCHECKED)
    # A root is its own root.
    root = models.ForeignKey("self", related_name="tree", **UNCHECKED)
    topic = models.ForeignKey(Topic, null=True, related_name="utterances", **UNCHECKED)
    author = models.ForeignKey("crowd.Worker", null=True, related_name="utterances", **UNCHECKED)
    depth = models.IntegerField()
    speaker = models.TextField()
    text = models.TextField()
    split = models.CharField(max_length=10)

    # Steps from the opener, which is turn 0. Null on an imported utterance that was not made an opener.
    turn = models.SmallIntegerField(null=True)
    # Which of its parent's slots a written reply filled. Null on openers and imports.
    number = models.SmallIntegerField(null=True)
    # True near the top of a collected tree, where utterances are context for every split and so count as train.
    in_trunk = models.BooleanField(db_default=False)
    # A dialogue that stops here is complete: true of imports and of replies at the project's last turn.
    can_end = models.BooleanField(db_default=True)

    removed = models.BooleanField(db_default=False)
    # It, or an ancestor, is removed.
    hidden = models.BooleanField(db_default=False)
    created_at = models.DateTimeField(db_default=Now())

    objects = UtteranceQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "key"], name="one_utterance_per_key"),
            models.UniqueConstraint(
                fields=["parent", "number"], condition=Q(number__isnull=False, removed=False), name="one_reply_per_slot"
            ),
            models.UniqueConstraint(
                "parent", MD5("text"), condition=Q(number__isnull=False, removed=False), name="no_copy_of_a_sibling"
            ),
            models.CheckConstraint(condition=Q(removed=False) | Q(hidden=True), name="removed_is_hidden"),
        ]
        indexes = [
            models.Index(fields=["parent"], name="replies_to"),
            models.Index(fields=["project", "root", "id"], name="tree_by_tree"),
            models.Index(fields=["project", "turn"], condition=Q(turn__isnull=False), name="collected_by_turn"),
            models.Index(fields=["project", "id"], condition=Q(removed=True), name="removed_utterances"),
            models.Index("author", MD5(Lower("text")), condition=Q(number__isnull=False), name="written_before"),
        ]
