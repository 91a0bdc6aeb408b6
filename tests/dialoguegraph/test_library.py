import doctest
import subprocess
import sys
from pathlib import Path

import pytest

import dialoguegraph
from dialoguegraph.errors import Refused

ROOT = Path(__file__).parents[2]


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(ROOT / "docs" / "library.md"), module_relative=False, encoding="utf-8")
    assert failed == 0 < attempted


def test_importing_is_light_and_loading_needs_no_django_database_or_torch(tmp_path):
    (tmp_path / "chat.csv").write_text("id,parent_id,text\n1,,Hi\n2,1,Hello\n")
    code = f"""
import sys, dialoguegraph.errors, dialoguegraph.writing.catalogue
print(sorted({{"pyarrow", "numpy"}} & set(sys.modules)))
dialoguegraph.load({str(tmp_path / "chat.csv")!r}).pairs()
print(sorted({{"django", "psycopg2", "torch"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split() == ["[]", "[]"]


def test_a_files_acts_count_as_one_raters_labels(tmp_path):
    (tmp_path / "chat.csv").write_text("id,parent_id,text,act\n2,1,Hello,\n1,,Hi,greet\n")
    corpus = dialoguegraph.load(tmp_path / "chat.csv")
    assert corpus.labels.to_pylist() == [{"task": "1", "worker": "file", "label": "greet"}]
    assert (corpus.name, corpus.acts, corpus.agreement()["fleiss_kappa"]) == ("chat", ["greet"], None)


def test_labels_of_unknown_utterances_are_refused(tmp_path):
    (tmp_path / "chat.csv").write_text("id,parent_id,text\n1,,Hi\n")
    (tmp_path / "labels.csv").write_text("task,worker,label\n7,ann,greet\n")
    with pytest.raises(Refused, match="labels '7', but no utterance has that id"):
        dialoguegraph.load(tmp_path / "chat.csv", labels=tmp_path / "labels.csv")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(Refused, match=r"nowhere\.csv"):
        dialoguegraph.load(tmp_path / "nowhere.csv")
