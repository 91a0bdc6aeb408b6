"""A large collected project, written straight into an empty database. Its people and their work are simulated.

Import this after Django is set up.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from django.core.management.color import no_style
from django.db import connection

from benchmarks.corpus import ACTS, BRANCHING, DEPTH, TOPICS, synthetic_corpus
from crowd.graph.bulk import copy_in
from crowd.models import Entry, Judgment, Project, Slot, Task, Topic, Utterance, Worker
from crowd.projects.setup import create_project
from dialoguegraph.forest import parent_rows

LARGE_TABLES = [Utterance, Slot, Task, Entry, Judgment]
# Of each role: A, B and annotator.
PEOPLE = 200
RATERS = 3
TREE = (BRANCHING ** (DEPTH + 1) - 1) // (BRANCHING - 1)
DAYS = 30

# A writing slot and its task take the id of the reply, which follows from its place in the tree.
WORK = [
    """
    INSERT INTO crowd_slot
        (id, project_id, queue, item_id, number, state, chain, size, barred, rank, continues, urgent, length, reserved,
         funds)
    SELECT reply, project_id, CASE speaker WHEN 'A' THEN 'B' ELSE 'A' END, id, n,
        CASE WHEN reply <= %(rows)s THEN 'done' ELSE 'open' END, '{}', 1, array_remove(ARRAY[author_id], NULL),
        turn + 1 + random(), false, false, %(depth)s - turn, 0, 0
    FROM crowd_utterance, generate_series(1, %(branching)s) n,
        LATERAL (SELECT root_id + (id - root_id) * %(branching)s + n) place(reply)
    WHERE turn < %(depth)s
    """,
    """
    INSERT INTO crowd_task
        (id, project_id, worker_id, slot_id, item_id, kind, state, size, price, consent_version, bookmark, started_at,
         expires_at, ended_at, reply_id)
    SELECT id, project_id, author_id, id, parent_id, 'write', 'accepted', 1, 4, 0, 0,
        created_at - (10 + random() * 40) * interval '1 second', created_at + interval '9 minutes', created_at, id
    FROM crowd_utterance WHERE number IS NOT NULL
    """,
    # A chain to label runs down through first replies.
    """
    INSERT INTO crowd_slot
        (id, project_id, queue, item_id, number, state, chain, size, barred, rank, continues, urgent, length, reserved,
         funds)
    SELECT %(rows)s + %(tree)s + id * %(raters)s + n, project_id, 'label', id, n, 'done', chain, cardinality(chain),
        '{}', id, false, false, 0, 0, 0
    FROM crowd_utterance, LATERAL (
        SELECT array_agg(link ORDER BY link) FROM generate_series(0, %(depth)s - turn) k,
            LATERAL (SELECT (%(branching)s ^ k)::bigint) width(w),
            LATERAL (SELECT root_id + (id - root_id) * w + (w - 1) / (%(branching)s - 1)) place(link)
        WHERE link <= %(labelled)s) links(chain), generate_series(1, %(raters)s) n
    WHERE id <= %(labelled)s AND number IS DISTINCT FROM 1
    """,
    """
    INSERT INTO crowd_task
        (id, project_id, worker_id, slot_id, item_id, kind, state, size, price, consent_version, bookmark, started_at,
         expires_at, ended_at)
    SELECT id, project_id, 2 * %(people)s + 1 + mod(item_id * 7 + number * (1 + mod(item_id, 13)), %(people)s), id,
        item_id, 'label', 'accepted', size, size, 0, 0, ended - size * interval '6 seconds',
        ended + interval '9 minutes', ended
    FROM crowd_slot, LATERAL (SELECT now() - (1 - item_id::float / %(labelled)s) * interval '7 days') moment(ended)
    WHERE queue = 'label'
    """,
    """
    INSERT INTO crowd_judgment (project_id, utterance_id, question, worker_id, choice, task_id)
    SELECT task.project_id, link, 'act', worker_id,
        (%(acts)s)[1 + CASE WHEN random() < 0.8 THEN mod(link, 7) ELSE floor(random() * 7) END::int], task.id
    FROM crowd_task task JOIN crowd_slot slot ON slot.id = slot_id, unnest(chain) link WHERE queue = 'label'
    """,
    """
    INSERT INTO crowd_entry (project_id, worker_id, reason, amount, task_id, created_at)
    SELECT project_id, worker_id, 'task', price, id, ended_at FROM crowd_task
    """,
    """
    INSERT INTO crowd_flag (project_id, utterance_id, reason, state)
    SELECT project_id, id, (ARRAY['pasted', 'fast', 'repeated'])[1 + mod(id, 3)],
        CASE WHEN mod(id, 400) = 0 THEN 'open' ELSE 'dismissed' END
    FROM crowd_utterance WHERE mod(id, 100) = 0 AND number IS NOT NULL
    """,
    """
    UPDATE crowd_worker SET answered = tasks, earned = pay, last_answer_at = latest
    FROM (SELECT worker_id, count(*), sum(price), max(ended_at) FROM crowd_task GROUP BY 1)
        totals(who, tasks, pay, latest)
    WHERE id = who
    """,
]


def build_campaign(slug: str, rows: int, labels: int) -> Project:
    project = create_project(slug, branching=[BRANCHING] * DEPTH)
    Topic.objects.bulk_create(Topic(project=project, name=f"Topic {number + 1}") for number in range(TOPICS))
    roles = [Worker.Role.A, Worker.Role.B, Worker.Role.ANNOTATOR]
    Worker.objects.bulk_create(
        Worker(project=project, role=role, judges=role == Worker.Role.ANNOTATOR) for role in np.repeat(roles, PEOPLE)
    )
    sizes = {"rows": rows, "labelled": min(rows, labels // RATERS), "people": PEOPLE, "raters": RATERS}
    shape = {"branching": BRANCHING, "depth": DEPTH, "tree": TREE, "acts": ACTS}
    with connection.cursor() as cursor:
        with _without_indexes():
            copy_in(Utterance._meta.db_table, _utterances(project, rows))
            cursor.execute("SELECT setseed(0)")
            for statement in WORK:
                cursor.execute(statement, {**sizes, **shape})
        for statement in connection.ops.sequence_reset_sql(no_style(), LARGE_TABLES):
            cursor.execute(statement)
        cursor.execute("VACUUM ANALYZE")
    return project


@contextmanager
def _without_indexes() -> Iterator[None]:
    """Building an index at the end is several times faster than keeping it up."""
    with connection.schema_editor() as editor:
        rules = [(model, rule) for model in LARGE_TABLES for rule in [*model._meta.indexes, *model._meta.constraints]]
        for model, rule in rules:
            editor.execute(rule.remove_sql(model, editor), params=None)
        yield
        for model, rule in rules:
            editor.execute(rule.create_sql(model, editor), params=None)


def _utterances(project: Project, rows: int) -> pa.Table:
    corpus = synthetic_corpus(rows)
    parents = parent_rows(corpus["id"], corpus["parent_id"])
    ids = np.arange(1, rows + 1)
    tree, place = np.divmod(ids - 1, TREE)
    depth = np.searchsorted(np.cumsum(BRANCHING ** np.arange(DEPTH + 1)), place, side="right")
    is_root, number = place == 0, (place - 1) % BRANCHING + 1
    # Siblings must differ.
    marks = pa.array(["", ".", ".."]).take(number - 1)
    ago = np.linspace(DAYS * 86_400, 0, rows).astype("timedelta64[s]")
    return pa.table(
        {
            "id": ids,
            "project_id": np.full(rows, project.pk),
            "key": pc.binary_join_element_wise("u-", pc.utf8_lpad(pa.array(ids).cast(pa.string()), 16, "0"), ""),
            "parent_id": pa.array(parents + 1, mask=is_root),
            "root_id": tree * TREE + 1,
            "topic_id": tree % TOPICS + 1,
            "author_id": pa.array(depth % 2 * PEOPLE + ids % PEOPLE + 1, mask=is_root),
            "depth": depth,
            "turn": depth,
            "number": pa.array(number, mask=is_root),
            "speaker": pa.array(["A", "B"]).take(depth % 2),
            "text": pc.binary_join_element_wise(corpus["text"], marks, ""),
            "split": pa.array(["train"] * 18 + ["validation", "test"]).take(tree % 20),
            "can_end": depth == DEPTH,
            "created_at": np.datetime64("now") - ago,
        }
    )
