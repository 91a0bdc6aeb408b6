import secrets
from pathlib import Path

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from crowd.graph.models import UNCHECKED
from dialoguegraph.recipes import EVENTS_FILE, RECIPES

TAG = "tag"


def new_path() -> str:
    """A folder name that is never used twice, so that no job can resume from another's checkpoint."""
    return secrets.token_hex(8)


class Queue(models.TextChoices):
    CPU = "cpu"
    GPU = "gpu"


class Device(models.Model):
    """A processor or graphics card that a running worker offers. The worker renews the row every few seconds."""

    name = models.CharField(max_length=300)
    queue = models.CharField(max_length=10, choices=Queue)
    seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "queue"], name="one_offer_per_device")]


class Job(models.Model):
    """One run of a recipe. The row is the truth: a Celery message only asks a worker to look at it."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    project = models.ForeignKey("crowd.Project", models.CASCADE, related_name="jobs")
    # A recipe's name, or TAG.
    recipe = models.CharField(max_length=20)
    preset = models.CharField(max_length=20, blank=True)
    # Only those that differ from the preset's.
    settings = models.JSONField(default=dict, blank=True)
    # Null until the job starts, unless the admin chose one.
    snapshot = models.ForeignKey("crowd.Snapshot", models.RESTRICT, null=True, related_name="jobs")
    # What it trained, or what it tags with.
    model = models.ForeignKey("crowd.TrainedModel", models.SET_NULL, null=True, related_name="jobs")
    # The classifier or discriminator that a generator builds on. Without one, the job trains it first.
    builds_on = models.ForeignKey("crowd.TrainedModel", models.SET_NULL, null=True, related_name="dependants")
    # The admin left `builds_on` open, and the job has yet to start and choose it.
    chooses_base = models.BooleanField(default=False)
    path = models.CharField(max_length=20, default=new_path, editable=False)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    # Rises with each claim. A runner may write to the row only while the number is its own.
    attempt = models.PositiveIntegerField(default=0)
    # Attempts in a row that died without getting any further.
    crashes = models.PositiveSmallIntegerField(default=0)
    device = models.CharField(max_length=300, blank=True)
    error = models.TextField(blank=True)

    # Copied from the job's folder with each heartbeat, so that pages need not be on the machine that trains.
    progress = models.JSONField(default=dict)
    log = models.TextField(blank=True)
    # With a shared storage, the files to go on from: `files` has each one's version, and `attempt` saved them.
    saved = models.JSONField(default=dict)

    created_at = models.DateTimeField(auto_now_add=True)
    queued_at = models.DateTimeField(db_default=Now())
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["device"], condition=Q(state="running"), name="one_job_per_device")
        ]

    @property
    def folder(self) -> Path:
        return Path(settings.MEDIA_ROOT, "jobs", self.path)

    @property
    def log_file(self) -> Path:
        return self.folder / "log.txt"

    @property
    def records(self) -> list[Path]:
        """The files that only grow, and that stay once the job is done."""
        return [self.log_file, self.folder / EVENTS_FILE]

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def is_stopped(self) -> bool:
        return self.state in STOPPED

    @property
    def is_tagging(self) -> bool:
        return self.recipe == TAG

    @property
    def title(self) -> str:
        return "Tagging" if self.is_tagging else RECIPES[self.recipe].title


ACTIVE = (Job.State.QUEUED, Job.State.RUNNING)
STOPPED = (Job.State.FAILED, Job.State.CANCELLED)


class TrainedModel(models.Model):
    """A saved model, trained here or uploaded. Its name is unique in the installation."""

    project = models.ForeignKey("crowd.Project", models.CASCADE, related_name="trained_models")
    name = models.SlugField(max_length=100, unique=True)
    recipe = models.CharField(max_length=20)
    # The JSON that training saved beside the weights.
    info = models.JSONField()
    # The admin's own choice for a topic discriminator, in place of the one that training made.
    threshold = models.FloatField(null=True)
    # Of its files, in bytes, so that no page has to ask the storage. Null if they were never measured.
    size = models.PositiveBigIntegerField(null=True)
    path = models.CharField(max_length=20, default=new_path, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def folder(self) -> Path:
        return Path(settings.MEDIA_ROOT, "models", self.path)

    @property
    def title(self) -> str:
        return RECIPES[self.recipe].title


class Prediction(models.Model):
    """A model's label. It is kept apart from people's judgments, so it cannot enter an agreement figure."""

    model = models.ForeignKey(TrainedModel, related_name="predictions", **UNCHECKED)
    utterance = models.ForeignKey("crowd.Utterance", related_name="predictions", **UNCHECKED)
    act = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["model", "utterance"], name="one_prediction_each")]
