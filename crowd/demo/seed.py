"""The sample project. Simulated workers write and label it through the same rules as people do."""

import random
from datetime import timedelta

from django.db import transaction
from django.db.models import F

from crowd.accounts.admins import owner, sign_in_link
from crowd.accounts.links import invite, new_link
from crowd.accounts.models import Worker
from crowd.demo.script import Line, read_script
from crowd.labelling.offers import open_judging
from crowd.projects.models import Project
from crowd.projects.setup import create_project
from crowd.work.models import Kind
from crowd.work.tasks import answer_task, next_task
from crowd.writing.openers import add_openers
from dialoguegraph.errors import Refused

SLUG = "demo"
BRANCHING = [3, 2, 1, 1, 1]
# The script's trees, in order: labelled by everyone, complete but waiting for labels, and only begun.
LABELLED, UNLABELLED, BEGUN = slice(0, 4), slice(4, 5), slice(5, None)
SIMULATED = "Simulated"
# The people whose links are printed.
GUESTS = {
    "Writer A": Worker.Role.A,
    "Writer B": Worker.Role.B,
    "Annotator 1": Worker.Role.ANNOTATOR,
    "Annotator 2": Worker.Role.ANNOTATOR,
}
# How often each simulated annotator slips, and the act that they then choose.
SLIP_RATES = [0.05, 0.1, 0.2]
MISTAKEN_FOR = {
    "CM.S": "CS.S",
    "CM.Q": "CS.Q",
    "CM.A": "CM.S",
    "CS.S": "CM.S",
    "CS.Q": "CM.Q",
    "CS.A": "CM.A",
    "O": "CM.S",
}
# One reply counts as pasted, so that there is something to moderate.
PASTED = "An automatic feeder might save your mornings."
INSTRUCTIONS = (
    "This is a sample project. The dialogues so far are model-written and their labels are simulated. "
    "Add to them as you like: no real money is paid."
)


@transaction.atomic
def seed_demo() -> list[tuple[str, str]]:
    """Build the demo project unless it is there, and return a fresh link for the admin and each guest."""
    project = Project.objects.filter(slug=SLUG).first() or _build()
    if not project.is_demo:
        raise Refused(f"A project of your own is named “{SLUG}”, so there is no room for the sample. Run serve.")
    guests = [(who, new_link(_guest(project, who, role)).url) for who, role in GUESTS.items()]
    return [("Admin", sign_in_link(owner())), *guests]


def _guest(project: Project, who: str, role: str) -> Worker:
    return project.workers.filter(outside_id=who).first() or _recruit(project, role, 1, who)[0]


def _recruit(project: Project, role: str, count: int, note: str = SIMULATED) -> list[Worker]:
    workers = [invitation.worker for invitation in invite(project, role, count)]
    project.workers.filter(pk__in=[worker.pk for worker in workers]).update(outside_id=note)
    return workers


def _build() -> Project:
    project = create_project(SLUG, title="Small talk", branching=BRANCHING, instructions=INSTRUCTIONS, is_demo=True)
    openers, lines = read_script()
    chance = random.Random(0)
    writers = _recruit(project, Worker.Role.B, BRANCHING[0]) + _recruit(project, Worker.Role.A, BRANCHING[1])
    annotators = _recruit(project, Worker.Role.ANNOTATOR, len(SLIP_RATES))

    _write(project, openers[LABELLED], writers, lines)
    open_judging(project)
    for annotator, slip_rate in zip(annotators, SLIP_RATES, strict=True):
        choices = {text: _simulate_label(line, slip_rate, chance) for text, line in lines.items()}
        _label(annotator, choices)

    _write(project, openers[UNLABELLED], writers, lines)
    open_judging(project)
    _label(annotators[0], {text: line.act for text, line in lines.items()})

    # One writer replies once to each of the last openers, which leaves work for both roles.
    _write(project, openers[BEGUN], writers[:1], lines)
    return project


def _write(project: Project, openers: list[Line], writers: list[Worker], lines: dict[str, Line]) -> None:
    add_openers(project, [(opener.topic, opener.text) for opener in openers])
    while [writer for writer in writers if _reply(writer, lines)]:
        pass


def _reply(writer: Worker, lines: dict[str, Line]) -> bool:
    task = next_task(writer, Kind.WRITE).task
    if task:
        text = lines[task["context"][-1]["text"]].replies.pop(0).text
        _answer(writer, task["id"], {"text": text, "pasted": text == PASTED}, seconds=5 + len(text) / 4)
    return task is not None


def _simulate_label(line: Line, slip_rate: float, chance: random.Random) -> str:
    return MISTAKEN_FOR[line.act] if chance.random() < slip_rate else line.act


def _label(annotator: Worker, choices: dict[str, str]) -> None:
    while task := next_task(annotator, Kind.LABEL).task:
        labels = {shown["id"]: choices[shown["text"]] for shown in task["context"] if shown["id"] in task["targets"]}
        _answer(annotator, task["id"], {"labels": labels}, seconds=4 * len(labels))


def _answer(worker: Worker, task_id: int, body: dict[str, object], seconds: float) -> None:
    """Answer as if it had taken a person's time. An instant reply would be flagged."""
    worker.tasks.filter(pk=task_id).update(started_at=F("started_at") - timedelta(seconds=seconds))
    answer_task(worker, task_id, body)
