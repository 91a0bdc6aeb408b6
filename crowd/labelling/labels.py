"""Labelling: one act for each utterance of a chain."""

import random
from collections.abc import Iterable, Mapping
from typing import Any

from django.utils.translation import gettext as _

from crowd.accounts.models import Worker
from crowd.labelling.gold import gold_ranges, mix_in_gold
from crowd.labelling.judging import Judging, store_judgments
from crowd.labelling.models import Question
from crowd.labelling.scheme import act_names
from crowd.projects.models import Project
from crowd.work.kind import Lease, Range, Standing
from crowd.work.models import Kind, Queue
from dialoguegraph.errors import Refused


class Labelling(Judging[dict[str, str]]):
    kind = Kind.LABEL

    def rate(self, project: Project) -> int:
        return project.pay_label

    def ranges(self, worker: Worker, standing: Standing) -> Iterable[Range]:
        return [*gold_ranges(worker), *super().ranges(worker, standing)] if worker.judges else []

    def describe(self, project: Project, queue: str, targets: list[str]) -> dict[str, Any]:
        return {"targets": targets, "choices": act_names(project)}

    def read(self, project: Project, lease: Lease, body: Mapping[str, Any]) -> dict[str, str]:
        labels = body.get("labels")
        if not isinstance(labels, dict) or labels.keys() != set(lease.target_keys):
            raise Refused(_("Give one label for each of the task's utterances, and for no other."), field="labels")
        names = act_names(project)
        if any(label not in names for label in labels.values()):
            raise Refused(_("A label must be one of %(acts)s.") % {"acts": ", ".join(names)}, field="labels")
        return labels

    def store(self, worker: Worker, lease: Lease, answer: dict[str, str]) -> None:
        _store_labels(worker, lease, answer)
        # Under the answer's lock, so that no gold item is removed between being chosen and being offered.
        if lease.queue != Queue.GOLD and random.randrange(worker.project.gold_every - 1) == 0:
            mix_in_gold(worker)

    def revise(self, worker: Worker, lease: Lease, body: Mapping[str, Any]) -> None:
        _store_labels(worker, lease, self.read(worker.project, lease, body))


def _store_labels(worker: Worker, lease: Lease, labels: dict[str, str]) -> None:
    question = Question.GOLD if lease.queue == Queue.GOLD else Question.ACT
    targets = zip(lease.target_ids, lease.target_keys, strict=True)
    store_judgments(worker, lease, [(target, question, labels[key]) for target, key in targets])
