"""Where Django finds the tables. Each is defined in its subject's `models` module."""

from crowd.accounts.models import Admin, AdminToken, Link, Worker
from crowd.actions.models import Action
from crowd.chat.models import Endpoint
from crowd.errands.models import Errand
from crowd.exports.models import Snapshot
from crowd.graph.models import Topic, Utterance
from crowd.jobs.models import Device, Job, Prediction, TrainedModel
from crowd.labelling.models import Judgment, Ruling
from crowd.limits.models import Allowance
from crowd.pay.models import Entry, Payout, PayoutLine
from crowd.projects.models import Project
from crowd.quality.models import Flag
from crowd.recruiting.models import ConsentText, Entrance, Erasure, Feedback, Qualification, Visit
from crowd.storage.models import SharedStorage
from crowd.studies.models import Conversation, Rating, Study, Trial
from crowd.work.models import Budget, Slot, Task

__all__ = [
    "Action",
    "Admin",
    "AdminToken",
    "Allowance",
    "Budget",
    "ConsentText",
    "Conversation",
    "Device",
    "Endpoint",
    "Entrance",
    "Entry",
    "Erasure",
    "Errand",
    "Feedback",
    "Flag",
    "Job",
    "Judgment",
    "Link",
    "Payout",
    "PayoutLine",
    "Prediction",
    "Project",
    "Qualification",
    "Rating",
    "Ruling",
    "SharedStorage",
    "Slot",
    "Snapshot",
    "Study",
    "Task",
    "Topic",
    "TrainedModel",
    "Trial",
    "Utterance",
    "Visit",
    "Worker",
]
