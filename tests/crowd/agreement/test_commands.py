import csv
import io
import json

import pytest
from django.core.management import CommandError, call_command

from benchmarks.installation import throwaway_installation
from crowd.agreement.reports import measure_project
from crowd.agreement.rulings import rule

LABELS = "task,worker,label\n1,ann,yes\n1,bo,yes\n2,ann,no\n2,bo,no\n3,ann,no\n3,bo,\n"


def run(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out)
    return out.getvalue()


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return {row["task"]: row["label"] for row in csv.DictReader(file)}


def test_a_file_is_measured_without_a_database(tmp_path):
    (labels := tmp_path / "labels.csv").write_text(LABELS)
    with throwaway_installation() as installation:
        result = installation.run("agreement", "--file", labels, "--consensus", tmp_path / "out.csv", "--json")
        assert not list(installation.home.rglob("PG_VERSION"))
    report = json.loads(result.stdout)
    assert result.stderr == "Rows with a blank label, left out: 1.\n"
    figures = [report[name] for name in ("fleiss_kappa", "krippendorff_alpha", "items", "items_left_out", "raters")]
    assert figures == [1, 1, 2, 1, 2]
    assert read(tmp_path / "out.csv") == {"1": "yes", "2": "no", "3": "no"}


def test_the_labels_are_never_overwritten_by_their_consensus(tmp_path):
    (labels := tmp_path / "labels.csv").write_text(LABELS)
    with pytest.raises(CommandError, match="named twice"):
        run("agreement", "--file", labels, "--consensus", labels)
    assert labels.read_text() == LABELS


def test_a_projects_report_consensus_and_tables(project, opener, tmp_path):
    rule(project, opener.key, "O")
    files = ["--consensus", tmp_path / "out.csv", "--csv", tmp_path / "all.csv", "--latex", tmp_path / "all.tex"]
    assert json.loads(run("agreement", project.slug, "--json", *files)) == measure_project(project)
    assert (read(tmp_path / "out.csv")[opener.key], len(read(tmp_path / "out.csv"))) == ("O", 7)
    assert "transitions" in (tmp_path / "all.csv").read_text()
    assert "Transitions between acts" in (tmp_path / "all.tex").read_text()
    assert "agreement is almost perfect" in run("agreement", project.slug)


def test_no_labels_is_no_error(project):
    assert "Kappa is undefined. There are no labels." in run("agreement", project.slug)


def test_labelling_opens_for_a_sample_and_review_for_all(project):
    opened = json.loads(run("open_labelling", project.slug, "--sample", 1, "--json"))
    assert opened == {"dialogues": 1, "utterances": 3, "tasks": 3}
    assert run("open_labelling", project.slug, "--review").startswith("Peer review is open for 4 more dialogues")
