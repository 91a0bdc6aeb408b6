"""Potato, an annotation tool, with the labelling work that our annotators get: dialogues of nine turns and seven acts.

It runs as its container does, in one gunicorn process of eight threads, with the settings in `_write_task`.
It too has each answer on disk before it replies.
"""

import json
import random
import re
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.request import urlopen

import platformdirs

from benchmarks.clients import TURNS, sentence
from benchmarks.corpus import ACTS
from benchmarks.load import Client
from benchmarks.usage import Parts, family

VERSION = "2.12.1"
PAGE_CALLS = [
    *["/api/colors", "/api/spans/{}"] * 2,
    *["/api/keyword_highlights/{}"] * 4,
    "/pocket/api/routing",
    "/api/schemas",
]


@dataclass
class Potato:
    url: str
    folder: Path
    process_id: int

    @property
    def parts(self) -> Parts:
        return {"server": lambda: family(self.process_id)}

    def stored_labels(self) -> int:
        states = (json.loads(path.read_text()) for path in self.folder.glob("output/*/user_state.json"))
        return sum(len(labels) for state in states for labels in state["instance_id_to_label_to_value"].values())


class PotatoApiAnnotator(Client):
    """The cheapest calls that store an answer and bring the next dialogue. They render no page."""

    def __init__(self, url: str, name: str) -> None:
        super().__init__(url)
        self.name = name

    async def sign_in(self) -> None:
        await self.fetch("/auth", {"email": self.name})

    async def ask(self) -> None:
        self.task = json.loads(await self.fetch("/api/current_instance"))["instance_id"]

    async def answer(self) -> None:
        labels = {f"turn{turn}:{act}": act for turn, act in enumerate(random.choices(ACTS, k=TURNS))}
        await self.post("/updateinstance", {"instance_id": self.task, "annotations": labels, "span_annotations": []})
        await self.move_on()
        await self.ask()

    async def move_on(self) -> None:
        await self.post(
            "/annotate", {"action": "next_instance", "instance_id": self.task}, {"X-Potato-Navigation": "1"}
        )


class PotatoSimulatedAnnotator(PotatoApiAnnotator):
    """The calls of Potato's own client, `potato.simulator`. Its move to the next dialogue renders a page."""

    async def move_on(self) -> None:
        await self.fetch("/annotate", {"action": "next_instance"})

    async def ask(self) -> None:
        await super().ask()
        await self.fetch(f"/api/spans/{self.task}")


class PotatoPageAnnotator(PotatoApiAnnotator):
    """The requests that Chromium makes on pressing Next, less static files and the ten that only track behaviour."""

    async def ask(self) -> None:
        self.task = re.findall(r'name="instance_id"[^>]* value="(\w+)"', await self.fetch("/annotate"))[0]
        for path in PAGE_CALLS:
            await self.fetch(path.format(self.task))


ROUTES = {"API": PotatoApiAnnotator, "simulator": PotatoSimulatedAnnotator, "pages": PotatoPageAnnotator}


def install() -> Path:
    """The folder of Potato's programs, in an environment of its own."""
    environment = platformdirs.user_cache_path("dialoguegraph") / f"potato-{VERSION}"
    if not (environment / "complete").exists():
        print(f"Installing Potato into {environment}...", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", environment], check=True)
        packages = [f"potato-annotation=={VERSION}", "gunicorn"]
        subprocess.run([environment / "bin" / "pip", "install", "--quiet", *packages], check=True)
        (environment / "complete").touch()
    return environment / "bin"


def _write_task(folder: Path, dialogues: int) -> None:
    items = ({"id": f"d{n}", "text": [sentence() for _ in range(TURNS)]} for n in range(dialogues))
    (folder / "data.jsonl").write_text("".join(json.dumps(item) + "\n" for item in items))
    settings = {
        "annotation_task_name": "Acts",
        "task_dir": ".",
        "output_annotation_dir": "output",
        "data_files": ["data.jsonl"],
        "item_properties": {"id_key": "id", "text_key": "text"},
        "list_as_text": {"text_list_prefix_type": "number"},
        "user_config": {"allow_all_users": True},
        "require_password": False,
        # One item at a time. By default each annotator is handed all items, and every answer rewrites that list.
        "max_annotations_per_user": -1,
        "num_annotators_per_item": 3,
        "annotation_schemes": [
            {"annotation_type": "radio", "name": f"turn{turn}", "description": f"Turn {turn + 1}", "labels": ACTS}
            for turn in range(TURNS)
        ],
    }
    (folder / "config.yaml").write_text(json.dumps(settings))


@contextmanager
def running_potato(dialogues: int) -> Iterator[Potato]:
    gunicorn = install() / "gunicorn"
    with tempfile.TemporaryDirectory(prefix="potato-") as name, socket.create_server(("127.0.0.1", 0)) as listener:
        folder = Path(name)
        _write_task(folder, dialogues)
        options = [f"--bind=fd://{listener.fileno()}", "--workers=1", "--threads=8", "--timeout=600"]
        with (folder / "potato.log").open("w") as log:
            process = subprocess.Popen(
                [gunicorn, *options, "--no-control-socket", "potato.flask_server:create_app('config.yaml')"],
                cwd=folder,
                stdout=log,
                stderr=log,
                pass_fds=[listener.fileno()],
            )
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        listener.close()
        try:
            # It answers once it has loaded the data.
            urlopen(url).close()
            yield Potato(url, folder, process.pid)
        finally:
            process.terminate()
            process.wait()
