from django.db import models
from django.db.models.functions import Now

from crowd.graph.models import UNCHECKED


class Question(models.TextChoices):
    ACT = "act"
    # An act chosen for a gold item: it measures the rater, so it stays out of the data.
    GOLD = "gold"
    QUALITY = "quality"
    INTEREST = "interest"


ACT_QUESTIONS = (Question.ACT, Question.GOLD)
"""Those whose answer is one of the project's acts."""


class JudgmentQuerySet(models.QuerySet["Judgment"]):
    def counted(self, question: str = Question.ACT) -> "JudgmentQuerySet":
        """The answers to a question that enter exports and agreement figures."""
        return self.filter(question=question, removed=False, utterance__hidden=False)


class Judgment(models.Model):
    """A person's current answer to one question about one utterance. Models' labels are never stored here."""

    project = models.ForeignKey("crowd.Project", related_name="judgments", **UNCHECKED)
    utterance = models.ForeignKey("crowd.Utterance", related_name="judgments", **UNCHECKED)
    question = models.CharField(max_length=20, choices=Question)
    worker = models.ForeignKey("crowd.Worker", related_name="judgments", **UNCHECKED)
    choice = models.TextField()
    # Null when imported.
    task = models.ForeignKey("crowd.Task", null=True, related_name="judgments", **UNCHECKED)
    removed = models.BooleanField(db_default=False)

    objects = JudgmentQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["utterance", "question", "worker"], name="one_opinion_each")]
        indexes = [models.Index(fields=["project", "question", "worker"], name="judgments_by_worker")]


class Ruling(models.Model):
    """An admin's word on an utterance's act. It overrides the consensus and changes no label or agreement figure."""

    project = models.ForeignKey("crowd.Project", models.CASCADE, related_name="rulings")
    utterance = models.OneToOneField("crowd.Utterance", models.CASCADE, related_name="ruling")
    act = models.TextField()
    # Mixed into labelling, to measure the annotators.
    gold = models.BooleanField(default=False)
    created_at = models.DateTimeField(db_default=Now())
