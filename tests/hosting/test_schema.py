import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from crowd.hosting.schema import update_schema
from dialoguegraph.errors import Refused


def test_current_schema_is_recognised_in_two_queries(db, django_assert_max_num_queries):
    with django_assert_max_num_queries(2):
        update_schema()


def test_data_from_a_newer_version_is_refused(db):
    MigrationRecorder(connection).record_applied("crowd", "9999_from_the_future")
    with pytest.raises(Refused, match="newer version"):
        update_schema()


def test_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run")
