import pytest

from tests.studies import ScriptedModels


@pytest.fixture
def models(db, monkeypatch):
    return ScriptedModels(monkeypatch)
