"""Studies for tests, with scripted models in place of trained ones."""

import tempfile
from pathlib import Path

import pyarrow as pa

import crowd.chat.urls  # noqa: F401 (its views must bind the real `ask` before any test replaces it)
from crowd.chat import bots
from crowd.imports.dialogues import import_dialogues
from crowd.models import Endpoint
from crowd.studies import chatting
from crowd.studies.preparing import prepare
from crowd.studies.setup import create_study, set_open
from crowd.work.tasks import answer_task, next_task
from dialoguegraph.chat import Reply
from dialoguegraph.writing.tables import save_table
from tests.factories import make_project

# What each says to a dialogue. No name is part of a text, so a test can look for a name that leaks.
SCRIPTS = {
    "outside/curious": lambda turns: f"Why {turns[-1][::-1]} {len(turns)}?",
    "outside/twin": lambda turns: f"Why {turns[-1][::-1]} {len(turns)}?",
    "outside/parrot": lambda turns: "Quite so.",
}
CURIOUS, TWIN, PARROT = SCRIPTS


class ScriptedModels:
    """Stands in for `bots.ask`. Set `before` to act, or to fail, while a model is being asked."""

    def __init__(self, monkeypatch):
        self.prompts, self.before = [], lambda: None
        Endpoint.objects.bulk_create(Endpoint(name=name.removeprefix(bots.OUTSIDE)) for name in SCRIPTS)
        monkeypatch.setattr(bots, "ask", self)

    def __call__(self, bot, prompts):
        self.before()
        self.prompts += [(bot.name, prompt) for prompt in prompts]
        return [Reply(SCRIPTS[bot.name](prompt.turns)) for prompt in prompts]


def make_tested_project(dialogues=4, **fields):
    """A project of dialogues of two utterances, all in the test split."""
    project = make_project(topics=0, **fields)
    rows = [
        {"id": f"{kind}{number}", "parent_id": parent, "text": f"{text} {number}", "split": "test"}
        for number in range(dialogues)
        for kind, parent, text in [("o", None, "Opener"), ("r", f"o{number}", "True reply")]
    ]
    with tempfile.TemporaryDirectory() as folder:
        save_table(pa.Table.from_pylist(rows), path := Path(folder, "dialogues.parquet"))
        import_dialogues(project, path)
    return project


def open_study(project, protocol, models=(CURIOUS, PARROT), **fields):
    study = create_study(project, protocol, list(models), **{"seed": 1, **fields})
    prepare(study)
    set_open(study, True)
    return study


def scores_for(task, score=lambda text: 2 * text.startswith("Why")):
    """A whole dialogue gets the score of its last line."""
    ratings = {}
    for dialogue in task["dialogues"]:
        for part in [*dialogue["lines"], {**dialogue, "text": dialogue["lines"][-1]["text"]}]:
            if part["questions"]:
                ratings[part["id"]] = dict.fromkeys(part["questions"], score(part["text"]))
    return {"ratings": ratings}


def rate_all(worker, **options):
    tasks = []
    while task := next_task(worker, "rate").task:
        answer_task(worker, task["id"], scores_for(task, **options))
        tasks.append(task)
    return tasks


def hold_chats(worker, words="Tell me more", give_up_after=None):
    """Take a chat task and bring each chat to its end. Returns the task, which is still to be handed in."""
    task = next_task(worker, "chat").task
    for number in range(1, len(task["chats"]) + 1):
        while not (chat := next_task(worker, "chat").task["chats"][number - 1])["over"]:
            if give_up_after == len(chat["lines"]) // 2:
                chatting.give_up(worker, task["id"], {"chat": number})
            else:
                turn = len(chat["lines"]) + 1
                chatting.say(
                    worker, task["id"], {"chat": number, "turn": turn, "text": f"{words} {'xyz'[turn % 3] * 9}"}
                )
                chatting.listen(worker, task["id"])
    return next_task(worker, "chat").task


def chat(worker, **options):
    task = hold_chats(worker, **options)
    answer_task(worker, task["id"], {})
    return task
