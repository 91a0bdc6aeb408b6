import io
import json
import re
import shlex
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

import dialoguegraph
from dialoguegraph.writing.catalogue import KINDS
from tests.factories import make_project, make_workers, signed_in, write


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line):
    call_command(*shlex.split(line), stdout=(out := io.StringIO()))
    return out.getvalue()


def test_the_manuals_commands_work(project, tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "export.md").read_text()
    outputs = [run(line) for line in re.findall(r"^\./run (.+)$", manual, re.MULTILINE)]
    assert len(Path("pairs.jsonl").read_text().splitlines()) == 12
    assert set(pq.read_table("paths.parquet")["split"].to_pylist()) == {"train"}
    assert len(dialoguegraph.load("topic-1.xlsx")) == 7
    assert Path("chat-dataset/README.md").exists()
    assert outputs[-2].startswith("v1.0: 14 utterances and 42 labels in ")
    assert not project.snapshots.exists()


def test_standard_output_holds_the_export_and_nothing_else(project, capfdbinary):
    assert json.loads(run("export chat labels --out labels --format csv --json"))["format"] == "csv"
    assert run("export chat labels --out - --format csv") == ""
    assert capfdbinary.readouterr() == (Path("labels").read_bytes(), b"Exported labels: 42 rows.\n")


def test_every_kind_says_how_much_it_wrote(project):
    rows = {kind: json.loads(run(f"export chat {kind} --out {kind} --json"))["rows"] for kind in KINDS}
    tables = {"utterances": 14, "pairs": 12, "paths": 8, "labels": 42, "trl": 12}
    tables["topic-pairs"] = len(Path("topic-pairs").read_text().splitlines())
    assert rows == {**tables, "knover": 12, "huggingface": 14, "convokit": 14, "graphml": 14}
    assert run("export chat graphml --out graph") == "Exported graphml to graph: 14 utterances.\n"


def test_an_empty_export_says_why_by_command_and_in_the_browser(client, db, capfd):
    def check(kind, reason, split=""):
        assert json.loads(run(f"export talk {kind} --out x --json {split and '--split'} {split}"))["rows"] == 0
        assert reason in capfd.readouterr().err
        assert (
            reason
            in signed_in(client).get(reverse("export_file", args=["talk", kind]), {"split": split}, follow=True).text
        )

    project = make_project("talk")
    check("pairs", "There are no replies in the project.")
    check("graphml", "There are no utterances in the test split of the project.", "test")
    write(make_workers(project, "B")[0])
    check("paths", "No complete dialogue ends in the project.")
    check("labels", "Nobody has labelled")
    check("topic-pairs", "only one tree")


def test_snapshot_prints_a_folder_that_loads(project):
    snapshot = json.loads(run("snapshot chat --json"))
    assert len(dialoguegraph.load(snapshot["folder"])) == snapshot["counts"]["utterances"] == 14
    assert json.loads(run("snapshot chat --list --json")) == [snapshot]


def test_a_refusal_names_its_cause_and_writes_nothing(project, tmp_path):
    Path("taken").mkdir()
    Path("taken/notes").write_text("mine")
    for line, message in {
        "export chat pairs --out x --format pdf": "cannot be 'pdf'. Choose from jsonl, parquet, csv, xlsx",
        "export chat graphml --out x --format csv": "format of graphml cannot be 'csv'",
        "export chat pairs --out x --topic Sport": "no topic called 'Sport'",
        "export chat topic-pairs --out x --seed -1": "seed must be 0 or more",
        "export chat pairs --out taken": "is a folder",
        "export chat pairs --out taken/notes/x": "cannot be written",
        "export chat convokit --out taken": "already exists",
        "export chat pairs --out - --json": "standard output holds the export",
        "snapshot chat --delete v9": "no snapshot called 'v9'",
    }.items():
        with pytest.raises(CommandError, match=message):
            run(line)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["notes", "taken"]
