import pytest

from crowd.accounts.admins import redeem_sign_in
from crowd.accounts.links import find_link
from crowd.audit.rules import audit
from crowd.demo.script import read_script
from crowd.demo.seed import seed_demo
from crowd.labelling.scheme import DEFAULT_NAMES
from crowd.models import Project
from crowd.work.tasks import next_task
from dialoguegraph.errors import Refused
from tests.factories import make_project

pytestmark = pytest.mark.django_db


def token_of(url):
    return url.rpartition("/")[2]


def test_the_demo_is_the_script_with_labels_in_every_split_and_passes_the_audit():
    seed_demo()
    project = Project.objects.get(is_demo=True)
    _, lines = read_script()
    edges = {(line.text, reply.text) for line in lines.values() for reply in line.replies}
    assert set(project.utterances.written().values_list("parent__text", "text")) == edges
    labels = project.judgments.counted()
    assert set(labels.values_list("utterance__split", flat=True)) == {"train", "validation", "test"}
    assert set(labels.values_list("choice", flat=True)) == set(DEFAULT_NAMES)
    assert list(project.flags.values_list("reason", flat=True)) == ["pasted"]
    assert audit(project) == []


def test_a_second_start_adds_nothing_and_every_printed_link_has_work():
    seed_demo()
    project = Project.objects.get()
    before = project.utterances.count(), project.workers.count(), project.judgments.count()
    links = dict(seed_demo())
    assert (project.utterances.count(), project.workers.count(), project.judgments.count()) == before
    assert redeem_sign_in(token_of(links.pop("Admin"))).is_owner
    assert list(links) == ["Writer A", "Writer B", "Annotator 1", "Annotator 2"]
    for who, url in links.items():
        assert next_task(find_link(token_of(url)).worker, "write" if "Writer" in who else "label").task, who


def test_a_real_project_named_demo_is_left_alone():
    project = make_project("demo")
    with pytest.raises(Refused, match="A project of your own"):
        seed_demo()
    assert not project.workers.exists()
