"""The record of past tasks."""

from collections.abc import Iterator

from django.db.models import F, FloatField, Func, QuerySet
from django.db.models.functions import Least

from crowd.projects.models import Project
from crowd.work.models import Task

_TASKS = """
    SELECT t.id, w.pseudonym, t.kind, t.state, item.key, reply.key, t.size,
           to_char(t.started_at AT TIME ZONE 'UTC', %(iso)s), to_char(t.ended_at AT TIME ZONE 'UTC', %(iso)s),
           round(extract(epoch FROM t.ended_at - t.started_at), 3), coalesce(e.amount, 0), flags.reasons,
           CASE WHEN flags.failed THEN 'failed' WHEN reviewed.utterance_id IS NULL THEN NULL
                WHEN reviewed.faults = 0 THEN 'passed' ELSE 'disputed' END,
           reply.hidden, nullif(t.consent_version, 0), t.late_answer::text
    FROM crowd_task t
    JOIN crowd_worker w ON w.id = t.worker_id
    JOIN crowd_utterance item ON item.id = t.item_id
    LEFT JOIN crowd_utterance reply ON reply.id = t.reply_id
    LEFT JOIN crowd_entry e ON e.task_id = t.id
    LEFT JOIN (SELECT utterance_id, string_agg(DISTINCT reason, ' ') AS reasons, bool_or(reason = 'review') AS failed
               FROM crowd_flag WHERE project_id = %(project)s GROUP BY 1) flags ON flags.utterance_id = t.reply_id
    LEFT JOIN (SELECT utterance_id, count(*) FILTER (WHERE choice <> 'fine') AS faults FROM crowd_judgment
               WHERE project_id = %(project)s AND question = 'quality' AND NOT removed GROUP BY 1
              ) reviewed ON reviewed.utterance_id = t.reply_id
    WHERE t.project_id = %(project)s ORDER BY t.id
"""


def answered_tasks(project: Project) -> QuerySet[Task]:
    return project.tasks.filter(state__in=[Task.State.ACCEPTED, Task.State.LATE])


def seconds_spent() -> Func:
    """The time that a task took. Past the lease, the worker is taken to have been away."""
    return Func(
        Least("ended_at", "expires_at") - F("started_at"),
        template="date_part('epoch', %(expressions)s)",
        output_field=FloatField(),
    )


def task_record(project: Project, format: str) -> Iterator[bytes]:
    """A row for each task ever given out, as a file in one of the table formats."""
    import pyarrow as pa

    from crowd.graph.bulk import copy_out
    from dialoguegraph.writing.tables import WRITERS

    text, number = pa.string(), pa.int64()
    schema = pa.schema(
        {
            "task": number,
            **dict.fromkeys(["worker", "kind", "outcome", "item_id", "reply_id"], text),
            "utterances": number,
            **dict.fromkeys(["started_at", "ended_at"], text),
            "seconds": pa.float64(),
            "pay": number,
            **dict.fromkeys(["flags", "review"], text),
            "removed": pa.bool_(),
            "consent_version": number,
            "late_answer": text,
        }
    )
    write = WRITERS[format]
    return write(copy_out(_TASKS, schema, {"project": project.pk, "iso": 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'}), schema)
