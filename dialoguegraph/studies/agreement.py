"""How far a study's raters agree. Each line or dialogue that was scored is one of kappa's subjects."""

import math
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from dialoguegraph.agreement.bootstrap import draw_blocks, interval
from dialoguegraph.agreement.fleiss import item_sums
from dialoguegraph.agreement.leave_one_out import agreement_with_others
from dialoguegraph.agreement.report import NO_LABELS, NO_PAIRS, ONE_CLASS
from dialoguegraph.agreement.votes import count_votes, number, tally
from dialoguegraph.studies.scale import Score


class Agreement:
    def __init__(self, scores: Sequence[Score]) -> None:
        subjects = [f"{row.question} {row.unit}" for row in scores]
        self.item_of = dict(zip(subjects, (row.item for row in scores), strict=True))
        columns = {
            "task": subjects,
            "worker": [row.worker for row in scores],
            "label": [str(row.score) for row in scores],
        }
        every = count_votes(pa.table({name: pa.array(values, pa.string()) for name, values in columns.items()}))
        self.votes = every.of_items(every.sizes > 1)
        self.sums = item_sums(self.votes)

    def kappa(self) -> tuple[float | None, str | None]:
        """Fleiss' kappa, or else the reason why it is undefined."""
        kappa = float(self.sums.total().kappa()[0])
        if not math.isnan(kappa):
            return kappa, None
        if not self.item_of:
            return None, NO_LABELS
        return None, ONE_CLASS if len(self.votes.tasks) else NO_PAIRS

    def kappa_interval(self) -> list[float] | None:
        """From resampling whole items, since the lines that follow one context or opener are not independent."""
        subjects = self.votes.tasks.to_pylist()
        if not subjects:
            return None
        item, items = number(pa.chunked_array([[self.item_of[subject] for subject in subjects]]))
        by_item = self.sums.grouped(tally(item, np.arange(len(subjects)), (len(items), len(subjects))))
        return interval(by_item.grouped(draw_blocks(len(items), np.random.default_rng(0))).kappa())

    def by_rater(self) -> dict[str, float]:
        """How often the others gave the same score. Raters who share nothing with them are left out."""
        shares = zip(self.votes.workers.to_pylist(), agreement_with_others(self.votes).tolist(), strict=True)
        return {worker: share for worker, share in shares if not math.isnan(share)}
