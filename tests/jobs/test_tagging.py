import pyarrow as pa
import pytest
from django.db import transaction
from pyarrow import parquet

from crowd.jobs.catalogue import delete_model
from crowd.jobs.models import Prediction
from crowd.jobs.tagging import store_tags
from crowd.models import Utterance
from dialoguegraph.errors import Refused
from dialoguegraph.recipes import TAGS_FILE
from tests.factories import make_project
from tests.jobs.samples import make_job, make_model


def tag(project, model, acts):
    job = make_job(project, "tag", "", model=model, state="done")
    job.folder.mkdir(parents=True)
    parquet.write_table(pa.table({"id": list(acts), "act": list(acts.values())}), job.folder / TAGS_FILE)
    with transaction.atomic():
        store_tags(job)
    project.refresh_from_db()


def stored():
    return set(Prediction.objects.values_list("model__name", "utterance", "act"))


def test_tags_are_replaced_model_by_model_and_stay_in_their_project(transactional_db):
    project, other = make_project(), make_project()
    Utterance.objects.filter(project__in=[project, other]).update(key="同じ")
    utterance = project.utterances.get().pk
    first, second = make_model(project, name="first"), make_model(project, name="second")
    tag(project, first, {"同じ": "ask"})
    tag(project, second, {"同じ": "ask"})
    tag(project, first, {"同じ": 'say "so",\nthen'})
    assert stored() == {("first", utterance, 'say "so",\nthen'), ("second", utterance, "ask")}
    assert project.tagger == first

    delete_model(first)
    project.refresh_from_db()
    assert (stored(), project.tagger, first.folder.exists()) == ({("second", utterance, "ask")}, None, False)


def test_a_model_that_is_tagging_cannot_be_deleted(project):
    model = make_model(project)
    make_job(project, "tag", "", model=model)
    with pytest.raises(Refused, match="Cancel it first"):
        delete_model(model)
