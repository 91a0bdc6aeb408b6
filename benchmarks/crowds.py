"""Simulated raters whose true classes are known. Tests and the agreement benchmark both use them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa


@dataclass(frozen=True)
class Crowd:
    items: int = 600
    raters: int = 30
    per_item: int = 3
    classes: int = 7
    # Class k is as common as 1 / k ** skew.
    skew: float = 1.0
    accuracy: tuple[float, float] = (0.55, 0.9)
    # The share of raters who ignore the item, and of items that mislead all their raters in the same way.
    spammers: float = 0.0
    hard: float = 0.0
    # How often a rater picks their own favourite class whatever the item.
    bias: float = 0.0

    def label(self, seed: int = 0) -> tuple[pa.Table, pa.Table]:
        """The labels (task, worker, label) and the truth (task, label), all as text."""
        random = np.random.default_rng(seed)
        shares = 1 / np.arange(1, self.classes + 1) ** self.skew
        truth, decoy = random.choice(self.classes, (2, self.items), p=shares / shares.sum())
        item = np.repeat(np.arange(self.items), self.per_item)
        # Steps that add up to less than a full round give each item different raters.
        steps = random.integers(1, self.raters // self.per_item + 1, (self.items, self.per_item))
        rater = ((random.integers(self.raters, size=(self.items, 1)) + steps.cumsum(axis=1)) % self.raters).ravel()

        def sometimes(chance: float | np.ndarray) -> np.ndarray:
            return random.random(len(item)) < chance

        choice = np.where(sometimes((random.random(self.items) < self.hard)[item] / 2), decoy[item], truth[item])
        slip = (choice + random.integers(1, self.classes, len(item))) % self.classes
        choice = np.where(sometimes(random.uniform(*self.accuracy, self.raters)[rater]), choice, slip)
        choice = np.where(sometimes(self.bias), random.integers(self.classes, size=self.raters)[rater], choice)
        spam = rater < round(self.spammers * self.raters)
        choice = np.where(spam, random.integers(self.classes, size=len(item)), choice)
        # Shuffled names, so that breaking ties by name cannot favour the common classes.
        names = random.permutation(self.classes)
        labels = _as_text(task=item, worker=rater, label=names[choice])
        return labels, _as_text(task=np.arange(self.items), label=names[truth])


CROWDS = {
    "three raters": Crowd(items=200, raters=3),
    "three raters, one at random": Crowd(raters=3, spammers=1 / 3),
    "two raters": Crowd(items=300, raters=2, per_item=2, classes=4),
    "thirty items": Crowd(items=30, raters=5),
    "four labels a rater": Crowd(raters=450, classes=4, spammers=0.1),
    "one class in 17 is rare": Crowd(classes=2, skew=4, accuracy=(0.65, 0.95)),
    "40% at random": Crowd(per_item=5, spammers=0.4),
    "biased raters": Crowd(raters=15, per_item=5, classes=4, bias=0.3),
    "hard items": Crowd(hard=0.3, accuracy=(0.7, 0.95)),
    "equal raters and classes": Crowd(skew=0, accuracy=(0.7, 0.7)),
    "42 classes": Crowd(classes=42),
}


def accuracy(agreed: pa.Table, truth: pa.Table) -> float:
    return agreed.join(truth, ["task", "label"], join_type="inner").num_rows / truth.num_rows


def majority_vote(labels: pa.Table) -> pa.Table:
    """Ties go to the first label by name."""
    counts = labels.group_by(["task", "label"]).aggregate([([], "count_all")])
    ranked = counts.sort_by([("count_all", "descending"), ("label", "ascending")])
    return ranked.group_by("task", use_threads=False).aggregate([("label", "first")]).rename_columns(["task", "label"])


def _as_text(**columns: np.ndarray) -> pa.Table:
    return pa.table({name: pa.array(values).cast(pa.string()) for name, values in columns.items()})
