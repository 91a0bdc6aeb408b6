import pytest

from tests.factories import grow, label_all, make_project


@pytest.fixture
def project(db):
    """Two full trees of seven utterances, each labelled by three people."""
    project = make_project("chat", topics=2)
    grow(project)
    label_all(project, lambda annotator, utterance: "CM.Q" if utterance["text"].endswith("?") else "CM.A")
    return project
