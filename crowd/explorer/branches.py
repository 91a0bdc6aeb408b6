"""The parts of a tree that the drawing asks for."""

from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.expressions import RawSQL
from django.db.models.functions import Coalesce, Left

from crowd.graph.models import Utterance
from crowd.graph.walks import ancestry
from crowd.quality.models import Flag
from crowd.work.models import QUEUES, Kind, Slot

BRANCH = 200
WHOLE_TREE = 20_000
# More than a card shows.
EXCERPT = 120
TO_WRITE = Q(queue__in=QUEUES[Kind.WRITE], state=Slot.State.OPEN)

Node = dict[str, Any]


def branch(top: Utterance, most: int = BRANCH, skip: int = 0) -> list[Node]:
    """The nearest utterances below `top`, level by level, leaving out its first `skip` replies."""
    # PostgreSQL walks only as far as the limit needs.
    below = RawSQL(
        """
        WITH RECURSIVE below(id) AS (
            (SELECT id FROM crowd_utterance WHERE parent_id = %s ORDER BY id + 0 OFFSET %s)
            UNION ALL
            SELECT reply.id FROM below, LATERAL (
                SELECT id FROM crowd_utterance WHERE parent_id = below.id ORDER BY id + 0) reply)
        SELECT id FROM below LIMIT %s
        """,
        [top.pk, skip, most],
    )
    return _nodes(Utterance.objects.filter(pk__in=below))


def surroundings(utterance: Utterance) -> list[Node]:
    """The way from the root to an utterance, the other replies along it, and a branch below each end. Parents first."""
    line = _nodes(Utterance.objects.filter(pk__in=ancestry(utterance, utterance.depth + 1)))
    forks = [node["id"] for node in line[:-1] if 1 < node["reply_count"] <= BRANCH]
    beside = _nodes(Utterance.objects.filter(parent__in=forks[-BRANCH:]))
    below = [node for top in {utterance.root, utterance} for node in branch(top)]
    nodes = {node["id"]: node for node in [*line, *beside, *below]}
    return [nodes[pk] for pk in sorted(nodes)]


def _nodes(utterances: QuerySet[Utterance]) -> list[Node]:
    slots = Slot.objects.filter(TO_WRITE, item=OuterRef("pk"))
    rows = utterances.values(
        *("id", "parent", "speaker", "split", "removed", "hidden"),
        excerpt=Left("text", EXCERPT),
        reply_count=_count(Utterance.objects.filter(parent=OuterRef("pk")), "parent"),
        open_slots=_count(slots, "item"),
        flagged=Exists(Flag.objects.filter(utterance=OuterRef("pk"), state=Flag.State.OPEN)),
    )
    return sorted(map(dict, rows), key=lambda node: node["id"])


def _count(rows: QuerySet, owner: str) -> Coalesce:
    return Coalesce(Subquery(rows.values(owner).annotate(count=Count("*")).values("count")), 0)
