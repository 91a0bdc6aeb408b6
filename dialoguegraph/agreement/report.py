"""The agreement report, as plain data that JSON can hold. A figure that is undefined is None, with a reason."""

import math
from typing import TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.agreement import fleiss
from dialoguegraph.agreement.bootstrap import draw_resamples, interval
from dialoguegraph.agreement.cohen import compare_pairs
from dialoguegraph.agreement.confusion import confusion, rank_disputed
from dialoguegraph.agreement.krippendorff import alpha, alpha_terms
from dialoguegraph.agreement.leave_one_out import agreement_with_others, kappa_without_each
from dialoguegraph.agreement.votes import Votes, count_votes, number, tally

MAX_DISPUTED = 20

NO_LABELS = "There are no labels."
NO_PAIRS = "No item has labels from two raters."
ONE_CLASS = "Every label is the same, so agreement cannot be told from chance."
NOT_SHARED = "No item with two raters has this label."


class LabelRow(TypedDict):
    label: str
    labels: int
    share: float
    kappa: float | None
    interval: list[float] | None
    reason: str | None


class TopicRow(TypedDict):
    topic: str
    items: int
    agreement: float
    kappa: float | None
    reason: str | None


class RaterRow(TypedDict):
    worker: str
    labels: int
    agreement: float | None
    kappa_without: float | None
    reason: str | None


class PairRow(TypedDict):
    first: str
    second: str
    items: int
    agreement: float
    kappa: float | None
    reason: str | None


class ConfusionCell(TypedDict):
    label: str
    other: str
    share: float


class Report(TypedDict):
    fleiss_kappa: float | None
    fleiss_kappa_interval: list[float] | None
    interpretation: str | None
    krippendorff_alpha: float | None
    krippendorff_alpha_interval: list[float] | None
    observed_agreement: float | None
    chance_agreement: float | None
    reason: str | None
    method: str
    items: int
    items_left_out: int
    raters: int
    labels: int
    per_label: list[LabelRow]
    per_topic: list[TopicRow]
    per_rater: list[RaterRow]
    pairs: list[PairRow]
    confusion: list[ConfusionCell]
    items_disputed: int
    most_disputed: list[str]


def measure(labels: pa.Table) -> Report:
    """Report on a table with the columns task, worker, label and, for figures per topic, topic."""
    every = count_votes(labels)
    votes = every.of_items(every.sizes > 1)
    sums = fleiss.item_sums(votes)
    total, terms = sums.total(), alpha_terms(votes)
    blocks, draws = draw_resamples(votes)
    resampled = sums.grouped(blocks).grouped(draws)
    kappa = _figure(total.kappa()[0])
    disputed = rank_disputed(votes)
    return {
        "fleiss_kappa": kappa,
        "fleiss_kappa_interval": interval(resampled.kappa()),
        "interpretation": None if kappa is None else fleiss.in_words(kappa),
        "krippendorff_alpha": _figure(alpha(terms.sum(axis=0)[None])[0]),
        "krippendorff_alpha_interval": interval(alpha(draws @ (blocks @ terms))),
        "observed_agreement": _figure(total.observed()[0]),
        "chance_agreement": _figure(total.by_chance()[0]),
        "reason": _reason(kappa, len(votes.tasks)) if len(every.tasks) else NO_LABELS,
        "method": fleiss.METHOD,
        "items": len(votes.tasks),
        "items_left_out": len(every.tasks) - len(votes.tasks),
        "raters": len(every.workers),
        "labels": len(every.item),
        "per_label": _per_label(every, total, resampled),
        "per_topic": _per_topic(labels, votes, sums) if "topic" in labels.column_names else [],
        "per_rater": _per_rater(every, votes, sums),
        "pairs": _pairs(votes),
        "confusion": _confusion(votes),
        "items_disputed": len(disputed),
        "most_disputed": _names(votes.tasks.take(disputed[:MAX_DISPUTED])),
    }


def _per_label(every: Votes, total: fleiss.Sums, resampled: fleiss.Sums) -> list[LabelRow]:
    kappas = map(_figure, total.kappa_by_class()[0])
    shares, discord = total.shares.toarray()[0], total.discord.toarray()[0]
    # Resampling cannot invent an agreeing pair, so a label that has none would get a tight and false interval.
    draws_by_label = np.where(shares - discord > 1e-9, resampled.kappa_by_class(), np.nan).T
    columns = _names(every.classes), np.bincount(every.choice).tolist(), kappas, draws_by_label, shares
    return [
        {
            "label": label,
            "labels": count,
            "share": count / len(every.choice),
            "kappa": kappa,
            "interval": interval(draws),
            "reason": _reason(kappa, shared, NOT_SHARED),
        }
        for label, count, kappa, draws, shared in zip(*columns, strict=True)
    ]


def _per_topic(labels: pa.Table, votes: Votes, sums: fleiss.Sums) -> list[TopicRow]:
    topic = labels["topic"].take(pc.index_in(votes.tasks, labels["task"].cast(votes.tasks.type)))
    group, topics = number(topic.drop_null())
    items = np.flatnonzero(topic.is_valid().to_numpy())
    grouped = sums.grouped(tally(group, items, (len(topics), len(votes.tasks))))
    columns = _names(topics), grouped.items, grouped.observed().tolist(), map(_figure, grouped.kappa())
    return [
        {"topic": name, "items": int(count), "agreement": observed, "kappa": kappa, "reason": _reason(kappa, count)}
        for name, count, observed, kappa in zip(*columns, strict=True)
    ]


def _per_rater(every: Votes, votes: Votes, sums: fleiss.Sums) -> list[RaterRow]:
    agreement, kappas = map(_figure, agreement_with_others(votes)), map(_figure, kappa_without_each(votes, sums))
    columns = _names(every.workers), np.bincount(every.rater).tolist(), agreement, kappas
    return [
        {"worker": name, "labels": count, "agreement": share, "kappa_without": kappa, "reason": _excuse(share, kappa)}
        for name, count, share, kappa in zip(*columns, strict=True)
    ]


def _pairs(votes: Votes) -> list[PairRow]:
    pairs = compare_pairs(votes)
    names = _names(votes.workers.take(pairs.first)), _names(votes.workers.take(pairs.second))
    columns = *names, pairs.items, pairs.observed.tolist(), map(_figure, pairs.kappa)
    return [
        {
            "first": a,
            "second": b,
            "items": int(count),
            "agreement": same,
            "kappa": kappa,
            "reason": _reason(kappa, count),
        }
        for a, b, count, same, kappa in zip(*columns, strict=True)
    ]


def _confusion(votes: Votes) -> list[ConfusionCell]:
    cells, names = confusion(votes).tocoo(), _names(votes.classes)
    return [
        {"label": names[row], "other": names[column], "share": share}
        for row, column, share in zip(cells.row, cells.col, cells.data.tolist(), strict=True)
    ]


def _reason(kappa: float | None, items: float, when_empty: str = NO_PAIRS) -> str | None:
    if kappa is not None:
        return None
    return ONE_CLASS if items else when_empty


def _excuse(agreement: float | None, kappa_without: float | None) -> str | None:
    if agreement is None:
        return "Nobody else labelled this rater's items."
    return "The others alone share no item, or use only one label." if kappa_without is None else None


def _figure(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def _names(values: pa.Array) -> list[str]:
    return values.cast(pa.string()).to_pylist()
