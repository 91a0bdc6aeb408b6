import os
import signal
import time
from datetime import timedelta

import pytest
from django.utils import timezone

from crowd.errands.errand import discard_old_errands, find_errand, start_errand
from crowd.errands.models import SILENCE
from dialoguegraph.errors import Refused
from dialoguegraph.progress import counted
from tests.factories import make_project


def wait_halfway(project, errand):
    for half in counted(["abc", "def"], "Waiting", 6):
        while half == "def" and not (errand.folder / "go").exists():
            time.sleep(0.01)
    return project.slug


def die(project, errand):
    os.kill(os.getpid(), signal.SIGKILL)


def test_an_errand_tells_its_progress_and_only_its_own_project_finds_it(transactional_db, monkeypatch):
    monkeypatch.setattr("crowd.errands.errand.PATIENCE_SECONDS", 0)
    project, other = make_project("chat", topics=0), make_project(topics=0)
    errand = start_errand(project, wait_halfway)
    try:
        while errand.is_running and not errand.progress:
            time.sleep(0.05)
            errand.refresh_from_db()
        assert (errand.is_running, errand.progress) == (True, {"activity": "Waiting", "done": 3, "total": 6})
    finally:
        errand.folder.mkdir(parents=True)
        (errand.folder / "go").touch()
    assert find_errand(project, wait_halfway, errand.name).result() == "chat"
    for owner, work in [(other, wait_halfway), (project, die)]:
        with pytest.raises(Refused, match="Start it again"):
            find_errand(owner, work, errand.name)


def test_a_killed_errand_says_so_and_is_cleared_away_later(transactional_db):
    project = make_project(topics=0)
    errand = start_errand(project, die)
    with pytest.raises(Refused, match="stopped before it finished"):
        errand.result()
    errand.folder.mkdir(parents=True)
    errand.row.update(seen_at=timezone.now() - timedelta(hours=2))
    with pytest.raises(Refused, match="more than an hour"):
        find_errand(project, die, errand.name)
    discard_old_errands()
    assert (errand.row.exists(), errand.folder.exists()) == (False, False)


def test_an_errand_whose_machine_has_fallen_silent_has_stopped(db):
    errand = make_project(topics=0).errands.create(name="elsewhere")
    assert errand.is_running
    errand.row.update(seen_at=timezone.now() - 2 * SILENCE)
    with pytest.raises(Refused, match="stopped before it finished"):
        errand.result()
