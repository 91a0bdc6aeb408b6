from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pyarrow as pa
import pytest
from django.db import DataError, IntegrityError, InternalError, connection, transaction
from django.db.models import F
from hypothesis import example, given, settings
from hypothesis import strategies as st

from crowd.graph.bulk import copy_in, copy_out, copy_out_meanwhile, read_table
from crowd.graph.moment import frozen
from tests.factories import make_project
from tests.forests import AWKWARD, texts

NAMES = pa.schema({"name": pa.string()})


@pytest.mark.django_db
@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(texts | st.none()), st.sampled_from([1, 16, 1 << 20]))
@example([None, *AWKWARD, "a\n\\.\nb", None], 1)
def test_any_text_and_null_survive_both_ways_in_any_blocks(values, block_bytes):
    rows = pa.table({"n": pa.array(range(len(values)), pa.int32()), "name": pa.array(values, pa.string())})
    with connection.cursor() as cursor, patch("crowd.graph.bulk.BLOCK_BYTES", block_bytes):
        cursor.execute("CREATE TEMPORARY TABLE copied (n integer, name text)")
        copy_in("copied", rows)
        cursor.execute("SELECT name FROM copied ORDER BY n")
        assert [name for (name,) in cursor] == values
        assert read_table("SELECT name FROM copied ORDER BY n", NAMES)["name"].to_pylist() == values
        cursor.execute("DROP TABLE copied")


def test_parameters_stay_text_and_a_row_may_be_longer_than_a_block(db):
    text = "'); %s \"\n" * 300_000
    schema = pa.schema({"text": pa.string(), "yes": pa.bool_()})
    assert read_table("SELECT %s, true", schema, [text]).to_pylist() == [{"text": text, "yes": True}]


def test_batches_can_be_read_between_other_queries(db):
    project = make_project(topics=2)
    batches = copy_out(project.topics.order_by("id").values_list("name"), NAMES)
    project.topics.create(name="Later")
    assert pa.Table.from_batches(batches)["name"].to_pylist() == ["Topic 1", "Topic 2"]
    assert read_table(project.topics.none().values_list("name"), NAMES) == NAMES.empty_table()


def test_a_broken_constraint_is_djangos_error(db):
    project = make_project()
    with pytest.raises(IntegrityError), transaction.atomic():
        copy_in("crowd_topic", pa.table({"project_id": [project.pk], "name": ["Topic 1"]}))


def test_a_frozen_transaction_sees_one_moment_and_cannot_write(transactional_db):
    project = make_project()

    def add_topic():
        project.topics.create(name="Later")
        connection.close()

    with frozen(), ThreadPoolExecutor() as others:
        assert project.topics.count() == 1
        others.submit(add_topic).result()
        assert read_table(project.topics.values_list("name"), NAMES).num_rows == 1
        batches = copy_out_meanwhile(project.topics.values_list("name"), NAMES)
    assert pa.Table.from_batches(batches)["name"].to_pylist() == ["Topic 1"]
    assert project.topics.count() == 2
    with pytest.raises(InternalError, match="read-only"), frozen():
        project.topics.create(name="Never")


def test_a_query_that_fails_meanwhile_is_an_error_and_not_a_short_table(transactional_db):
    project = make_project(topics=3)
    last = project.topics.latest("id").pk
    with frozen():
        batches = copy_out_meanwhile(project.topics.values_list(1 / (F("id") - last)), NAMES)
    with pytest.raises(DataError, match="division by zero"):
        list(batches)
