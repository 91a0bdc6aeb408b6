"""A study's results, as plain data that JSON can hold. A figure that is undefined is None, with a reason."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple, TypedDict

from dialoguegraph.studies.agreement import Agreement
from dialoguegraph.studies.paired import Comparison, Estimate, compare, estimate
from dialoguegraph.studies.scale import SCORES, Score

ENDINGS = ("gave_up", "repeated", "limit")


class Length(NamedTuple):
    item: str
    model: str
    # Whoever chatted. None when a model talked to itself.
    worker: str | None
    utterances: int
    ending: str


class ModelScores(Estimate):
    model: str
    ratings: int
    # Of the scores 0, 1 and 2.
    shares: list[float] | None
    kappa: float | None
    kappa_reason: str | None


class QuestionResults(TypedDict):
    question: str
    kappa: float | None
    kappa_interval: list[float] | None
    kappa_reason: str | None
    models: list[ModelScores]
    comparisons: list[Comparison]


class ModelLengths(Estimate):
    model: str
    dialogues: int
    endings: dict[str, float]
    # [utterances, dialogues], shortest first.
    counts: list[list[int]]


class LengthResults(TypedDict):
    models: list[ModelLengths]
    comparisons: list[Comparison]


class RaterFigures(TypedDict):
    worker: str
    ratings: int
    mean_score: float | None
    agreement: float | None
    chats: int
    mean_length: float | None


class Results(TypedDict):
    questions: list[QuestionResults]
    lengths: LengthResults | None
    raters: list[RaterFigures]


def analyse(
    models: Sequence[str], questions: Sequence[str], scores: Sequence[Score], lengths: Sequence[Length]
) -> Results:
    return {
        "questions": [_question(models, name, [row for row in scores if row.question == name]) for name in questions],
        "lengths": _lengths(models, lengths) if lengths else None,
        "raters": _raters(scores, lengths),
    }


def _question(models: Sequence[str], question: str, scores: Sequence[Score]) -> QuestionResults:
    theirs = {model: [row for row in scores if row.model == model] for model in models}
    means = {model: _item_means((row.item, row.score) for row in rows) for model, rows in theirs.items()}
    overall = Agreement(scores)
    kappa, reason = overall.kappa()
    return {
        "question": question,
        "kappa": kappa,
        "kappa_interval": overall.kappa_interval(),
        "kappa_reason": reason,
        "models": [_model_scores(model, theirs[model], means[model]) for model in models],
        "comparisons": compare(means),
    }


def _model_scores(model: str, scores: Sequence[Score], means: dict[str, float]) -> ModelScores:
    counts = Counter(row.score for row in scores)
    kappa, reason = Agreement(scores).kappa()
    return {
        "model": model,
        **estimate(list(means.values()), min(SCORES), max(SCORES)),
        "ratings": len(scores),
        "shares": [counts[score] / len(scores) for score in SCORES] if scores else None,
        "kappa": kappa,
        "kappa_reason": reason,
    }


def _lengths(models: Sequence[str], lengths: Sequence[Length]) -> LengthResults:
    theirs = {model: [row for row in lengths if row.model == model] for model in models}
    means = {model: _item_means((row.item, row.utterances) for row in rows) for model, rows in theirs.items()}
    figures: list[ModelLengths] = [
        {
            "model": model,
            **estimate(list(means[model].values()), lowest=0),
            "dialogues": len(rows),
            "endings": {ending: fmean(row.ending == ending for row in rows) for ending in ENDINGS},
            "counts": sorted(map(list, Counter(row.utterances for row in rows).items())),
        }
        for model, rows in theirs.items()
        if rows
    ]
    return {"models": figures, "comparisons": compare(means)}


def _raters(scores: Sequence[Score], lengths: Sequence[Length]) -> list[RaterFigures]:
    given: dict[str, dict[tuple[str, str], int]] = defaultdict(dict)
    chats: dict[str, list[int]] = defaultdict(list)
    for row in scores:
        given[row.worker][row.unit, row.question] = row.score
    for length in lengths:
        if length.worker:
            chats[length.worker].append(length.utterances)
    agreement = Agreement(scores).by_rater()
    return [
        {
            "worker": worker,
            "ratings": len(given[worker]),
            "mean_score": fmean(given[worker].values()) if given[worker] else None,
            "agreement": agreement.get(worker),
            "chats": len(chats[worker]),
            "mean_length": fmean(chats[worker]) if chats[worker] else None,
        }
        for worker in sorted(given.keys() | chats.keys())
    ]


def _item_means(values: Iterable[tuple[str, int]]) -> dict[str, float]:
    by_item = defaultdict(list)
    for item, value in values:
        by_item[item].append(value)
    return {item: fmean(found) for item, found in by_item.items()}
