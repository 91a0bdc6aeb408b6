"""Storing a model's labels."""

from django.db import connection

from crowd.jobs.models import Job
from crowd.projects.models import Project
from dialoguegraph.recipes import TAGS_FILE

# Tags of utterances that were hidden when the snapshot was taken stay, for the day that they are restored.
UPSERT = """
    INSERT INTO crowd_prediction AS known (model_id, utterance_id, act)
    SELECT %(model)s, utterance.id, tags.act
    FROM tags JOIN crowd_utterance utterance ON utterance.project_id = %(project)s AND utterance.key = tags.id
    ORDER BY utterance.id
    ON CONFLICT (model_id, utterance_id) DO UPDATE SET act = excluded.act WHERE known.act <> excluded.act
"""


def store_tags(job: Job) -> None:
    """Load what a tagging job left, and make its model the one behind `predicted_act`. Needs a transaction."""
    from pyarrow import parquet

    from crowd.graph.bulk import copy_in

    with connection.cursor() as cursor:
        cursor.execute('CREATE TEMPORARY TABLE tags (id text COLLATE "C", act text) ON COMMIT DROP')
        copy_in("tags", parquet.read_table(job.folder / TAGS_FILE, columns=["id", "act"]))
        cursor.execute("ANALYZE tags")
        cursor.execute(UPSERT, {"model": job.model_id, "project": job.project_id})
    Project.objects.filter(pk=job.project_id).update(tagger=job.model)
