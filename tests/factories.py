"""Projects, people and work for tests, made through the product's own rules."""

import itertools
from datetime import timedelta

from django.db.models import F

from crowd.accounts.admins import new_api_token, owner
from crowd.accounts.links import invite
from crowd.labelling.offers import open_judging
from crowd.models import Slot, Task
from crowd.projects.setup import create_project
from crowd.web.access import SESSION_KEY
from crowd.work.tasks import answer_task, next_task
from crowd.writing.openers import add_openers

serial = itertools.count(1)


def make_project(slug=None, *, topics=1, branching=(2, 2), **fields):
    project = create_project(slug or f"project-{next(serial)}", branching=list(branching), **fields)
    add_openers(project, [(f"Topic {number}", f"Opener {number}?") for number in range(1, topics + 1)])
    return project


def make_workers(project, role, count=1, judges=False):
    return [invitation.worker for invitation in invite(project, role, count, judges)]


def write(worker, text=None, **more):
    """Take the worker's next writing task and answer it. Returns the task, or None if there is none."""
    task = next_task(worker, "write").task
    if task:
        answer_task(worker, task["id"], {"text": text or f"Line {next(serial)}", **more})
    return task


def grow(project, writers=None):
    """Write until nobody has a task left, by default with just enough new writers to fill the trees."""
    count = max(project.branching)
    writers = writers or make_workers(project, "B", count) + make_workers(project, "A", count)
    while [task for writer in writers if (task := write(writer))]:
        pass
    return writers


def label_all(project, choose=lambda annotator_index, utterance: "CM.S", annotators=None):
    """Open labelling and label everything. `choose` gets the utterance as a task shows it: id, speaker and text."""
    open_judging(project, "label")
    annotators = annotators or make_workers(project, "annotator", project.raters)
    for index, annotator in enumerate(annotators):
        while task := next_task(annotator, "label").task:
            targets = task["context"][-len(task["targets"]) :]
            answer_task(annotator, task["id"], {"labels": {target["id"]: choose(index, target) for target in targets}})
    return annotators


def let_time_pass(project, seconds=None):
    """Move every lease into the past: by default, to just after its end."""
    span = timedelta(seconds=seconds or project.lease_seconds + 1)
    Task.objects.filter(project=project).update(started_at=F("started_at") - span, expires_at=F("expires_at") - span)
    Slot.objects.filter(project=project).update(leased_until=F("leased_until") - span)


def signed_in(client, admin=None):
    session = client.session
    session[SESSION_KEY] = (admin or owner()).pk
    session.save()
    return client


def api_headers(admin=None):
    """For `client.get(url, headers=api_headers())`."""
    return {"Authorization": f"Bearer {new_api_token(admin or owner())}"}
