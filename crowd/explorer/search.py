"""Finding utterances that contain some text.

This is at most one pass over the project's text, with no index. A trigram index cannot find one or two characters,
which is a whole word in Japanese or Chinese, and keeping it up would slow every import.
"""

import re
from dataclasses import dataclass

from django.db.models import F, QuerySet
from django.db.models.functions import Collate, Upper

from crowd.graph.models import Topic, Utterance
from crowd.graph.text import check_text
from crowd.projects.models import Project
from dialoguegraph.errors import Refused

PAGE = 50
MAX_QUERY = 200
# So many ids are searched first. A common word fills its page there, and spares the pass over the rest.
FIRST_LOOK = 30_000


@dataclass
class Found:
    utterances: list[Utterance]
    # What to pass as `after` for the next page. Null on the last.
    next: int | None


def containing(utterances: QuerySet[Utterance], query: str) -> QuerySet[Utterance]:
    # Folding case by Unicode's rules doubles the time. Most Japanese and Chinese has no case, and ASCII folds quickly.
    if query.lower() == query.upper():
        return utterances.filter(text__contains=query)
    if plain := max(re.findall(r"[ -~]+", query), key=len, default="").strip():
        utterances = utterances.alias(folded=Upper(Collate("text", "C"))).filter(folded__contains=plain.upper())
    return utterances if plain == query else utterances.filter(text__icontains=query)


def search(project: Project, query: str, topic: Topic | None = None, after: int = 0) -> Found:
    """The oldest utterances that contain `query` in any letter case or have it as their id, removed ones too."""
    query = check_text(query, "q").strip()
    if not 1 <= len(query) <= MAX_QUERY:
        raise Refused(f"Search for between 1 and {MAX_QUERY} characters.", field="q")
    utterances = project.utterances.filter(topic=topic) if topic else project.utterances.all()
    # The bare id would make PostgreSQL walk its index row by row, where a plain scan is faster and uses every core.
    matches = (containing(utterances, query) | utterances.filter(key=query)).alias(place=F("pk") + 0).order_by("place")
    found = matches.values_list("pk", flat=True)
    oldest = project.utterances.order_by("root_id").values_list("root_id", flat=True).first()
    end = max(after, oldest or 0) + FIRST_LOOK
    ids = list(found.filter(pk__gt=after, pk__lte=end)[: PAGE + 1])
    if len(ids) <= PAGE:
        ids += found.filter(place__gt=end)[: PAGE + 1 - len(ids)]
    page = Utterance.objects.filter(pk__in=ids[:PAGE]).select_related("parent", "topic", "author").order_by("pk")
    return Found(list(page), ids[PAGE - 1] if len(ids) > PAGE else None)
