"""The files that the page and the API both send. They name people by pseudonym."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import orjson
import pyarrow as pa
from django.db.models import Avg, Q, QuerySet
from django.http import Http404, StreamingHttpResponse

from crowd.exports.downloads import download, table_download
from crowd.studies.models import Conversation, Rating, Study
from crowd.studies.preparing import context_of
from crowd.studies.results import counted_conversations, counted_ratings, results_of
from dialoguegraph.agreement.latex import to_latex
from dialoguegraph.agreement.tables import long_form
from dialoguegraph.errors import Refused
from dialoguegraph.studies.preferences import Rated, preference_pairs
from dialoguegraph.studies.tables import result_tables
from dialoguegraph.writing.catalogue import TABLE_FORMATS
from dialoguegraph.writing.jsonl import escape_line_breaks

TEXT, NUMBER = pa.string(), pa.int64()
IN_ORDER = ("trial__number", "trial", "model")
_WHICH = {"item_id": TEXT, "dialogue": NUMBER, "model": TEXT}
RATINGS = pa.schema(
    _WHICH | {"turn": NUMBER, "text": TEXT, "question": TEXT, "worker": TEXT, "score": NUMBER, "position": NUMBER}
)
DIALOGUES = pa.schema(
    _WHICH
    | {"context": pa.list_(TEXT), "lines": pa.list_(TEXT)}
    | {"worker": TEXT, "position": NUMBER, "length": NUMBER, "ending": TEXT}
)


def study_file(study: Study, name: str, extension: str) -> StreamingHttpResponse:
    filename = f"{study.project.slug}-study-{study.pk}-{name}.{extension}"
    match name, extension:
        case "results", "tex":
            return download(to_latex(result_tables(results_of(study))).encode(), filename)
        case "results", _ if extension in TABLE_FORMATS:
            return table_download(long_form(result_tables(results_of(study))), filename)
        case "ratings", _ if extension in TABLE_FORMATS:
            return table_download(pa.Table.from_pylist(list(_ratings(study)), RATINGS), filename)
        case "dialogues", _ if extension in TABLE_FORMATS:
            return table_download(pa.Table.from_pylist(list(_dialogues(study)), DIALOGUES), filename)
        case "preferences", "jsonl":
            return download(b"".join(map(_json_line, _preferences(study))), filename)
    raise Http404


def _conversations(study: Study) -> QuerySet[Conversation]:
    conversations = counted_conversations(study).select_related("trial__item", "trial__task__worker")
    return conversations.order_by(*IN_ORDER)


def _which(conversation: Conversation) -> dict[str, Any]:
    return {"item_id": conversation.trial.item.key, "dialogue": conversation.pk, "model": conversation.model}


def _ratings(study: Study) -> Iterator[dict[str, Any]]:
    in_order = counted_ratings(study).order_by(
        *(f"conversation__{name}" for name in IN_ORDER), "turn", "question", "pk"
    )
    rows = list(in_order.values("conversation", "turn", "question", "worker__pseudonym", "score", "position"))
    conversations = _conversations(study).in_bulk()
    for row in rows:
        if conversation := conversations.get(row["conversation"]):
            whole = row["turn"] == Rating.WHOLE
            line = {"turn": None} if whole else {"text": conversation.texts[row["turn"] - 1]}
            yield {**row, **_which(conversation), **line, "worker": row["worker__pseudonym"]}


def _dialogues(study: Study) -> Iterator[dict[str, Any]]:
    for trial, conversations in groupby(_conversations(study), lambda conversation: conversation.trial):
        shared = {"context": context_of(study, trial), "worker": trial.task and trial.task.worker.pseudonym}
        for each in conversations:
            figures = {"position": each.position, "length": each.length, "ending": each.ending or None}
            yield {**_which(each), **shared, "lines": each.texts, **figures}


def _preferences(study: Study) -> Iterator[dict[str, Any]]:
    if not study.rules.questions:
        raise Refused("An engagement test has no scores to make preference pairs from.")
    scored = _conversations(study).annotate(score=Avg("ratings__score", filter=Q(ratings__removed=False)))
    for trial, conversations in groupby(scored.exclude(score=None), lambda conversation: conversation.trial):
        rated = [Rated(each.model, each.texts, vars(each)["score"]) for each in conversations]
        for pair in preference_pairs(context_of(study, trial), rated, whole=not study.rules.single_reply):
            yield {**pair, "item_id": trial.item.key}


def _json_line(row: dict[str, Any]) -> bytes:
    return escape_line_breaks(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
