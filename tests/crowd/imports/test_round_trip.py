import pytest

from crowd.exports.exporting import write_export
from crowd.imports.dialogues import import_dialogues
from crowd.imports.labels import import_labels
from dialoguegraph.writing.catalogue import Export
from tests.factories import grow, label_all, make_project
from tests.files import json_lines, save, serial

FORMATS = ["jsonl", "csv", "xlsx", "parquet"]
TEXTS = ["=1+1", "'=1+1", "- yes", "NA", "007", ' "a", b;\tc\r\nd\u2028 ', "髙① 👩‍💻", "_x000D_\x1b", " ", "\ufeffa"]


@pytest.fixture
def export(tmp_path):
    def write(project, kind, format="jsonl"):
        path = tmp_path / f"export-{next(serial)}"
        write_export(project, Export(kind, format), path)
        return path

    return write


@pytest.fixture
def project(db, tmp_path):
    """A collected and labelled tree, beside an imported dialogue that has acts, authors and awkward texts."""
    project = make_project(branching=[2, 2])
    grow(project)
    label_all(project, lambda annotator, utterance: "O" if annotator else "CM.Q")
    rows = ({"dialogue_id": "-1", "text": text, "act": "CM.S", "author": "ann", "topic": "@home"} for text in TEXTS)
    import_dialogues(project, save(tmp_path, json_lines(rows)))
    return project


@pytest.mark.parametrize("format", FORMATS)
def test_a_projects_own_export_adds_nothing_to_it(project, export, format):
    assert import_dialogues(project, export(project, "utterances", format)).changes == 0
    assert import_labels(project, export(project, "labels", format)).changes == 0


@pytest.mark.parametrize("format", FORMATS)
def test_a_copy_made_from_exports_exports_the_same_bytes(project, export, format):
    copy = make_project(topics=0)
    import_dialogues(copy, export(project, "utterances", format))
    assert export(copy, "utterances").read_bytes() == export(project, "utterances").read_bytes()
    import_labels(copy, export(project, "labels", format))
    for kind in ("utterances", "labels", "pairs", "paths"):
        assert export(copy, kind).read_bytes() == export(project, kind).read_bytes()


def test_a_convokit_export_imports_unchanged(project, export):
    copy = make_project(topics=0)
    import_dialogues(copy, export(project, "convokit", None))
    assert export(copy, "utterances").read_bytes() == export(project, "utterances").read_bytes()


def test_an_act_that_never_won_a_consensus_comes_along_with_the_labels(db, export, tmp_path):
    project, copy = make_project(topics=0), make_project(topics=0)
    import_dialogues(project, save(tmp_path, "id,parent_id,text\n1,,A\n"))
    import_labels(project, save(tmp_path, "task,worker,label\n1,a,ask\n1,b,ask\n1,c,tell\n"))
    import_dialogues(copy, export(project, "utterances"))
    import_labels(copy, export(project, "labels"))
    assert copy.own_acts == project.own_acts
    assert export(copy, "labels").read_bytes() == export(project, "labels").read_bytes()


@pytest.mark.parametrize("format", FORMATS)
def test_the_labels_of_a_project_that_has_none_import_as_nothing(db, export, format):
    project = make_project()
    report = import_labels(project, export(project, "labels", format))
    assert str(report) == "Nothing was added. The file holds no labels."
