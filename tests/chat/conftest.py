import pytest

from tests.chat.stand_ins import add_model, outside_service, parrots
from tests.factories import make_project


@pytest.fixture(scope="module")
def model_process():
    with parrots() as heard:
        yield heard


@pytest.fixture
def heard(model_process):
    model_process.clear()
    return model_process


@pytest.fixture
def service():
    with outside_service() as service:
        yield service


@pytest.fixture
def project(db):
    project = make_project("talk")
    for recipe in ("acts", "topic", "dagm", "plato"):
        add_model(project, recipe, recipe)
    return project
