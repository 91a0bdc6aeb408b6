import pytest

from tests.factories import grow, label_all, make_project


@pytest.fixture
def project(db):
    """One tree of 7 utterances, not yet labelled."""
    project = make_project()
    grow(project)
    return project


@pytest.fixture
def opener(project):
    """Labels the project. All agree on the replies, and the third annotator differs on the opener."""

    def choose(annotator, utterance):
        if utterance["text"].startswith("Opener"):
            return "CS.Q" if annotator == 2 else "CM.Q"
        return "CM.A" if utterance["speaker"] == "B" else "CM.S"

    label_all(project, choose)
    return project.utterances.get(depth=0)
