import os
import subprocess
import sys

import pytest
from django.conf import settings
from django.db import connection

from crowd.jobs.devices import offered_devices
from crowd.jobs.process import PACKAGES
from tests.factories import grow, label_all, make_project
from tests.jobs.samples import until


@pytest.fixture
def project(db):
    project = make_project(branching=(1,), raters=1)
    grow(project)
    label_all(project)
    return project


@pytest.fixture
def corpus(transactional_db):
    """A project with enough to train on, committed so that other threads and processes see it."""
    project = make_project(topics=3, branching=(2, 2, 2), raters=2)
    grow(project)
    label_all(project, lambda _, utterance: "CM.Q" if utterance["speaker"] == "A" else "CM.A")
    return project


@pytest.fixture
def start_worker(transactional_db, broker):
    """Starts `manage.py worker` on the test's database, and returns its process once it offers its device."""
    started = []
    server = settings.EMBEDDED_DATABASE.url
    environment = {**os.environ, "DATABASE_URL": f"{server}&dbname={connection.settings_dict['NAME']}"}

    def start(*arguments):
        seen = set(offered_devices().values_list("seen_at"))
        command = [sys.executable, "manage.py", "worker", *arguments]
        started.append(subprocess.Popen(command, cwd=PACKAGES, env={**environment, "BROKER_URL": broker}))
        until(lambda: set(offered_devices().values_list("seen_at")) - seen)
        return started[-1]

    yield start
    for worker in started:
        worker.kill()
        worker.wait()
