"""Walking up and down the stored trees."""

from collections.abc import Iterable

from django.db.models.expressions import RawSQL

from crowd.graph.models import Utterance


def subtrees(tops: Iterable[int]) -> RawSQL:
    """The ids of some utterances and all below them, as a subquery. It does not enter a removed reply."""
    return RawSQL(
        """
        WITH RECURSIVE below(id) AS (
            SELECT unnest(%s::bigint[])
            UNION
            SELECT reply.id FROM below, LATERAL (
                SELECT id FROM crowd_utterance WHERE parent_id = below.id AND NOT removed OFFSET 0) reply)
        SELECT id FROM below
        """,
        [list(tops)],
    )


def lineages(ids: Iterable[int]) -> RawSQL:
    """What `subtrees` gives and all the ancestors, as a subquery."""
    below = subtrees(ids)
    return RawSQL(
        f"""
        WITH RECURSIVE above(id) AS (
            SELECT unnest(%s::bigint[])
            UNION
            SELECT (SELECT parent_id FROM crowd_utterance WHERE id = above.id) FROM above WHERE id IS NOT NULL)
        SELECT id FROM above WHERE id IS NOT NULL UNION ALL ({below.sql})
        """,
        [*below.params, *below.params],
    )


def ancestry(utterance: Utterance, most: int) -> RawSQL:
    """The ids of an utterance and its nearest ancestors, as a subquery."""
    return RawSQL(
        """
        WITH RECURSIVE above(id, step) AS (
            SELECT %s::bigint, 1
            UNION ALL
            SELECT (SELECT parent_id FROM crowd_utterance WHERE id = above.id), step + 1
            FROM above WHERE id IS NOT NULL AND step < %s)
        SELECT id FROM above
        """,
        [utterance.pk, most],
    )


def dialogue_up_to(utterance: Utterance, most: int = 200) -> list[Utterance]:
    """An utterance and its nearest ancestors, oldest first."""
    return list(Utterance.objects.filter(pk__in=ancestry(utterance, most)).order_by("pk"))
