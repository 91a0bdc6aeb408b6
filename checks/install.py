"""Install from a wheel and from a git URL into fresh environments, and do the main job there.

Both are made from the last commit. It needs the network, for pip.
"""

import argparse
import io
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import venv
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from html import unescape
from pathlib import Path

import numpy as np
from playwright.sync_api import expect
from safetensors.numpy import save

from benchmarks.installation import Installation
from checks.people import Person, browser_page, start_writing
from checks.verdicts import confirm
from dialoguegraph.recipes import MODEL_FILE, RECIPES

CHECKOUT = Path(__file__).resolve().parent.parent
REPLY = "雨の日は家で映画を見ます。"
ADVICE = re.compile(r'(?<=again: ).+ -m pip install "dialoguegraph\[train\]"')
EXTRA = 'pip install "dialoguegraph[train]"'


class Installed(Installation):
    """It runs the `dialoguegraph` of an environment of its own."""

    def command(self, *arguments: object) -> list[str]:
        return [str(self.folder / "venv/bin/dialoguegraph"), *map(str, arguments)]


def pip(python: Path | str, *arguments: object) -> None:
    command = [sys.executable, "-m", "pip", "--python", python, "--quiet", "--disable-pip-version-check", *arguments]
    subprocess.run(list(map(str, command)), check=True)


@contextmanager
def installed(folder: Path, source: object) -> Iterator[Installed]:
    venv.create(folder / "venv", symlinks=True)
    pip(folder / "venv/bin/python", "install", "--no-compile", source)
    with ExitStack() as cleanup:
        installation = Installed(folder, cleanup, {"WEB_CONCURRENCY": "1", "PYTHONPATH": ""})
        cleanup.callback(installation.stop)
        yield installation


def do_main_job(installation: Installed) -> None:
    links, problems = dict(installation.links), []
    before = installation.json("agreement", "demo")
    with Person(installation.url) as worker:
        pages = [worker.get(links["Writer B"], headers={"Accept-Language": name}).text for name in ("ja", "zh-CN")]
        confirm("  a worker's page comes in Japanese and Chinese", "ようこそ" in pages[0] and "欢迎" in pages[1])
    with browser_page() as page:
        page.on("pageerror", problems.append)
        page.on("response", lambda response: response.status < 400 or problems.append(response.url))
        start_writing(page, links["Writer B"], REPLY)
        page.keyboard.press("Enter")
        expect(page.locator("#earned")).to_have_text("¥4")
        page.goto(links["Annotator 1"])
        page.get_by_role("button", name="Start").click()
        expect(page.locator("#labelled-count")).to_contain_text("0")
        page.keyboard.type("1" * 10)
        page.keyboard.press("Enter")
        expect(page.locator("#earned")).not_to_have_text("¥0")
        confirm("  a writer and an annotator work in Chromium, with every script and style", not problems, problems)
    after = installation.json("agreement", "demo")
    confirm("  agreement counts the new labels", after["raters"] == before["raters"] + 1 and after["fleiss_kappa"] > 0)
    lines = installation.run("export", "demo", "utterances", "--out", "-").stdout.splitlines()
    confirm("  the export has the reply", REPLY in [json.loads(line)["text"] for line in lines])
    for kind, name in [("paths", "paths.xlsx"), ("pairs", "pairs.parquet"), ("topic-pairs", "pairs.csv")]:
        installation.run("export", "demo", kind, "--out", name)
    installation.run("snapshot", "demo")
    installation.run("backup", "backup.zip")
    confirm("  other exports, a snapshot, a backup and audit work", not installation.json("audit", "demo")["breaches"])


def open_every_page(admin: Person) -> None:
    """Follow links and sources from the front page, to one address of each shape."""
    waiting, shapes, faults = ["/", "/sign-in"], set(), []
    while waiting:
        path = waiting.pop()
        if (shape := re.sub(r"\?.*|[^/]*\d[^/]*", "", path)) in shapes:
            continue
        shapes.add(shape)
        response = admin.get(path)
        is_page = "html" in response.headers.get("Content-Type", "")
        if response.status_code != 200 or (is_page and "./run " in response.text):
            faults.append(path)
        if is_page:
            waiting += map(unescape, re.findall(r'(?:href|src)="(/[^"#]*)', response.text))
    confirm(f"  {len(shapes)} pages and files open, and none speaks of ./run", len(shapes) > 30 and not faults, faults)


def stand_in_model(recipe: str) -> bytes:
    """Enough to be uploaded. With no PyTorch, nothing gets as far as its weights."""
    description = {"recipe": recipe, "preset": "tiny", "settings": {}, "language": "en", "acts": [], "snapshot": ""}
    description |= {"metrics": dict.fromkeys(RECIPES[recipe].metrics), "details": {}, "format_version": 1}
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(MODEL_FILE, json.dumps(description))
        archive.writestr("model.safetensors", save({"weight": np.ones(1, np.float32)}))
    return file.getvalue()


def ask_for_models(installation: Installed, admin: Person) -> str:
    """Returns the command that the product advises."""
    for page in ("training", "playground"):
        confirm(f"  the {page} page says what to install", ADVICE.search(unescape(admin.get(f"/p/demo/{page}").text)))
    headers = {"Authorization": f"Bearer {installation.run('api_token').stdout.strip()}"}
    for recipe in ("acts", "plato"):
        upload = {"files": {"file": ("model.zip", stand_in_model(recipe))}, "data": {"name": recipe}}
        admin.post("/api/v1/projects/demo/models", headers=headers, **upload).raise_for_status()
    chat = {"model": "plato", "messages": [{"role": "user", "content": "Hello"}]}
    error = admin.post("/v1/chat/completions", json=chat, headers=headers).json()["error"]["message"]
    confirm("  so does the chat API", EXTRA in error, error)
    for command in ("tag demo --model acts", "chat plato", "evaluate plato", "train demo acts --preset tiny --wait"):
        result = installation.run(*command.split(), check=False)
        advice = ADVICE.search(result.stderr)
        confirm(f"  so does {command}", result.returncode == 1 and advice and "Traceback" not in result.stderr, result)
    assert advice
    return advice[0]


def follow_advice(installation: Installed, advice: str) -> None:
    python, _, _, *arguments = shlex.split(advice)
    torch = re.findall(r"^torch==.*", (CHECKOUT / "requirements.txt").read_text(), re.MULTILINE)
    installation.stop()
    pip(python, *arguments, "--no-compile", *torch)
    installation.serve()
    job = installation.json("train", "demo", "plato", "--preset", "tiny", "--wait")
    replies = installation.json("chat", job["model"], input="Hello\n")
    confirm("  after that command, a model trains and chats", len(replies) == 1, replies)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", action="store_true", help="also install the extra train, with PyTorch, and use it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="dialoguegraph-") as name:
        folder, repository = Path(name).resolve(), f"git+{CHECKOUT.as_uri()}"
        folder.chmod(0o711)
        os.chdir(folder)
        pip(sys.executable, "wheel", "--no-deps", repository)
        for way, source in {"wheel": next(folder.glob("*.whl")), "git": repository}.items():
            with installed(folder / way, source) as installation:
                installation.serve("demo")
                confirm(f"Installed from {way}, dialoguegraph demo starts", installation.links)
                do_main_job(installation)
                with Person(installation.url) as admin:
                    admin.submit(dict(installation.links)["Admin"])
                    open_every_page(admin)
                    advice = ask_for_models(installation, admin)
                confirm("  serve logged no traceback", "Traceback" not in installation.log, installation.log)
                if options.train and way == "git":
                    follow_advice(installation, advice)


if __name__ == "__main__":
    main()
