"""Schemathesis loads this. It points most generated calls at things that exist, and notes each reply's status."""

import json
import os
import random
from pathlib import Path
from typing import Any

import requests
import schemathesis

FOLDER = Path(os.environ["FUZZING_FOLDER"])
SCENE = json.loads((FOLDER / "scene.json").read_text())
KINDS = ["write", "label", "review", "rate", "chat"]
STUDY_FILES = ["ratings", "results", "dialogues", "preferences"]
ANSWER_KINDS = {"text": "write", "labels": "label", "interest": "review", "ratings": "rate"}
chance = random.Random(SCENE["seed"])


@schemathesis.hook
def before_call(context: Any, case: Any, kwargs: dict[str, Any]) -> None:
    body = case.body if isinstance(case.body, dict) else {}
    real = SCENE["paths"] | (SCENE["spare"] if case.method == "DELETE" or case.path.endswith("/end") else {})
    if "{name}.{extension}" in case.path:
        real["name"] = STUDY_FILES
    if "task_id" in (case.path_parameters or {}):
        real = aim_at_task(case.path, body)
    for name in case.path_parameters or {}:
        if name in real and chance.random() < 0.9:
            case.path_parameters[name] = chance.choice(real[name])
    for name, values in SCENE["bodies"].items():
        if isinstance(body.get(name), str | list) and chance.random() < 0.6:
            body[name] = chance.choice(values) if isinstance(body[name], str) else [chance.choice(values)]


def aim_at_task(path: str, body: dict[str, Any]) -> dict[str, list[int]]:
    """Take a task of the kind that the call is for, and put its own ids into some of the generated fields."""
    answered = [kind for field, kind in ANSWER_KINDS.items() if field in body]
    kind = "chat" if path.endswith(("say", "listen", "give-up")) else chance.choice(answered or KINDS)
    headers = {"Authorization": f"Bearer {SCENE['tokens']['worker']}"}
    url = f"{SCENE['url']}/api/v1/projects/{SCENE['paths']['slug'][0]}/next"
    task = requests.post(url, json={"kind": kind}, headers=headers, timeout=60).json().get("task")
    if not task:
        return {}
    fitting = dict.fromkeys(["utterance", "first_bad"], task["context"][-1]["id"])
    if kind == "label":
        fitting["labels"] = {key: chance.choice([*task["choices"], body.get("labels")]) for key in task["targets"]}
    elif kind == "rate":
        parts = [part for dialogue in task["dialogues"] for part in [dialogue, *dialogue["lines"]]]
        score = chance.choice([1, body.get("ratings")])
        fitting["ratings"] = {
            part["id"]: dict.fromkeys(part["questions"], score) for part in parts if part["questions"]
        }
    elif kind == "chat":
        fitting |= {"chat": 1, "turn": len(task["chats"][0]["lines"]) + 1}
    body.update({name: value for name, value in fitting.items() if name in body and chance.random() < 0.7})
    return {"task_id": [task["id"]]}


@schemathesis.hook
def after_call(context: Any, case: Any, response: Any) -> None:
    with (FOLDER / "replies.jsonl").open("a") as replies:
        print(json.dumps([case.operation.label, response.status_code]), file=replies)
