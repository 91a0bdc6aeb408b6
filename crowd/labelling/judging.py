"""What labelling and review share: an opinion on a chain of utterances."""

from collections.abc import Iterable, Sequence

from crowd.accounts.models import Worker
from crowd.work import sql
from crowd.work.kind import Answer, Lease, Range, Standing, Work


class Judging(Work[Answer]):
    def ranges(self, worker: Worker, standing: Standing) -> Iterable[Range]:
        return self._queue(standing) if worker.judges else []

    def ranges_of_others(self, worker: Worker, standing: Standing) -> Iterable[Range]:
        return [] if worker.judges else self._queue(standing)

    def _queue(self, standing: Standing) -> list[Range]:
        # From the bookmark on, or a fast annotator would search past all that they have done and others have not.
        return [
            Range(self.kind, urgent=True),
            Range(self.kind, low=standing.bookmark),
            Range(self.kind, high=standing.bookmark),
        ]


def store_judgments(worker: Worker, lease: Lease, judgments: Sequence[tuple[int, str, str]]) -> None:
    """Store (utterance, question, choice) rows. Each replaces the worker's earlier choice, if any."""
    utterances, questions, choices = map(list, zip(*judgments, strict=True))
    sql.store_judgments(
        project=worker.project_id,
        worker=worker.pk,
        task=lease.id,
        utterances=utterances,
        questions=questions,
        choices=choices,
    )
