"""Peer review: does a chain make sense, is it fit to publish, and how interesting is it?"""

from collections import Counter
from collections.abc import Mapping
from typing import Any, TypedDict

from django.db import transaction
from django.utils.translation import gettext as _

from crowd.accounts.models import Worker
from crowd.graph.removal import remove_utterances
from crowd.labelling.judging import Judging, store_judgments
from crowd.labelling.models import Judgment, Question
from crowd.projects.models import Project
from crowd.quality.models import Flag
from crowd.work.kind import Lease
from crowd.work.locks import lock_project
from crowd.work.models import Kind, Queue, Slot
from dialoguegraph.errors import Refused

FINE = "fine"
FAULTS = ["nonsense", "sensitive"]
INTEREST = [0, 1, 2]


class Review(TypedDict):
    first_bad: str | None
    fault: str | None
    interest: int


class Reviewing(Judging[Review]):
    kind = Kind.REVIEW

    def rate(self, project: Project) -> int:
        return project.pay_review

    def describe(self, project: Project, queue: str, targets: list[str]) -> dict[str, Any]:
        return {"targets": targets, "choices": FAULTS}

    def read(self, project: Project, lease: Lease, body: Mapping[str, Any]) -> Review:
        first_bad, fault, interest = body.get("first_bad"), body.get("fault"), body.get("interest")
        if first_bad is not None and first_bad not in lease.target_keys:
            raise Refused(_("This utterance is not part of the task."), field="first_bad")
        if first_bad is not None and fault not in FAULTS:
            raise Refused(_("Say what is wrong with the utterance: nonsense or sensitive."), field="fault")
        if first_bad is None and fault is not None:
            raise Refused(_("Say which utterance is the first bad one."), field="first_bad")
        if type(interest) is not int or interest not in INTEREST:
            raise Refused(_("Rate the interest as 0, 1 or 2."), field="interest")
        return {"first_bad": first_bad, "fault": fault, "interest": interest}

    def store(self, worker: Worker, lease: Lease, answer: Review) -> None:
        """The utterances below the first bad one are not judged. Interest is stored on the chain's first."""
        judgments: list[tuple[int, str, str]] = [(lease.item_id, Question.INTEREST, str(answer["interest"]))]
        for target, key in zip(lease.target_ids, lease.target_keys, strict=True):
            if key == answer["first_bad"]:
                judgments.append((target, Question.QUALITY, str(answer["fault"])))
                break
            judgments.append((target, Question.QUALITY, FINE))
        store_judgments(worker, lease, judgments)

    def follow_up(self, worker: Worker, lease: Lease) -> None:
        faults = Judgment.objects.counted(Question.QUALITY).filter(utterance__in=lease.target_ids, choice__in=FAULTS)
        votes = list(faults.order_by("utterance").values_list("utterance", "choice"))
        if votes:
            majority = Slot.objects.filter(item=lease.item_id, queue=Queue.REVIEW).count() // 2 + 1
            if len(votes) >= majority:
                fault = Counter(choice for _target, choice in votes[:majority]).most_common(1)[0][0]
                _fail(worker.project, votes[majority - 1][0], fault)


@transaction.atomic
def _fail(project: Project, utterance_id: int, fault: str) -> None:
    """Remove the first utterance that most reviewers did not let through, unless the admin has overruled them."""
    lock_project(project)
    _flag, is_new = project.flags.get_or_create(
        utterance_id=utterance_id, reason=Flag.Reason.REVIEW, defaults={"detail": fault}
    )
    if is_new:
        remove_utterances(project, [utterance_id])
