import shutil

import pytest

from crowd.exports.snapshots import take_snapshot
from crowd.hosting.home import Home
from tests.factories import grow, label_all, make_project

AWKWARD = 'Two\r\nlines, "quoted", \\N and 猫\n\\.\n'


@pytest.fixture
def history(settings):
    """The folder of automatic backups, which starts and ends empty."""
    folder = Home(settings.HOME).backups
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def project(transactional_db, history):
    """Written, labelled and paid, with a snapshot and a model."""
    project = make_project("chat", topics=2)
    grow(project)
    label_all(project, lambda annotator, utterance: ["CM.S", "CM.Q"][annotator % 2])
    project.utterances.filter(pk=project.utterances.last().pk).update(text=AWKWARD)
    take_snapshot(project, "v1")
    model = project.trained_models.create(name="tagger", recipe="acts", info={"snapshot": "v1"})
    (model.folder / "backbone").mkdir(parents=True)
    (model.folder / "backbone" / "weights").write_bytes(b"weights" * 1000)
    return project
