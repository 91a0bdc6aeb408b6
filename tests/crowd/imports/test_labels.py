import pytest

from crowd.imports.dialogues import import_dialogues
from crowd.imports.labels import import_labels
from crowd.labelling.scheme import DEFAULT_NAMES, act_names
from crowd.projects.setup import change_project
from dialoguegraph.errors import Refused
from tests.factories import grow, label_all, make_project
from tests.files import save


@pytest.fixture
def project(db, tmp_path):
    project = make_project(topics=0)
    import_dialogues(project, save(tmp_path, "id,parent_id,text\n1,,A\n2,1,B\n"))
    return project


@pytest.fixture
def add(project, tmp_path):
    return lambda rows, **options: import_labels(project, save(tmp_path, f"task,worker,label\n{rows}\n"), **options)


def labels(project):
    return sorted(project.judgments.values_list("utterance__key", "worker__outside_id", "choice"))


def test_labels_that_fit_the_default_acts_keep_them(project, add):
    assert str(add("1,ann,O\n2,ann,cm.s\n2,bob,")) == "Added 2 labels.\nRows with a blank label, left out: 1."
    assert labels(project) == [("1", "ann", "O"), ("2", "ann", "CM.S")]
    assert (project.own_acts, act_names(project)) == ([], DEFAULT_NAMES)


def test_the_first_labels_give_the_scheme_and_later_ones_must_fit(project, add):
    add("1,ann,tell\n2,ann,ask\n2,bob,Ask\n2,cy,ask")
    assert act_names(project) == ["ask", "tell"]
    with pytest.raises(Refused, match=r"^Row 3: the label 'shout' is not one of the project's acts \(ask, tell\)"):
        add("1,bob,ask\n1,cy,shout")
    assert len(labels(project)) == 4


def test_a_chosen_scheme_is_not_replaced(project, add):
    change_project(project, own_acts=[{"name": "yes"}, {"name": "no"}])
    with pytest.raises(Refused, match="'maybe' is not one of"):
        add("1,w-0123456789,maybe")


def test_a_column_of_free_text_does_not_become_a_scheme(add):
    with pytest.raises(Refused, match="300 different labels cannot be the project's acts"):
        add("\n".join(f"1,rater {number},text {number}" for number in range(300)), store=False)


def test_a_later_label_replaces_the_same_raters_earlier_one(project, add):
    add("1,ann,O\n1,bob,O\n1,ann,CM.Q")
    report = add("1,ann,CM.A\n1,bob,O\n2,bob,O")
    assert report.summary == "Added 1 label. Replaced 1 label. The project already has 1 label from this file."
    assert labels(project) == [("1", "ann", "CM.A"), ("1", "bob", "O"), ("2", "bob", "O")]
    assert add("1,ann,CM.A").summary == "Nothing was added. The project already has 1 label from this file."


def test_a_removed_label_stays_removed_when_it_is_replaced(project, add):
    add("1,ann,O")
    project.judgments.update(removed=True)
    add("1,ann,CM.Q")
    assert list(project.judgments.values_list("choice", "removed")) == [("CM.Q", True)]


def test_a_label_of_an_unknown_utterance_stops_the_file(project, add):
    with pytest.raises(Refused, match=r"^Row 3: the project has no utterance '3'"):
        add("1,ann,O\n3,ann,O")
    assert labels(project) == []


def test_a_preview_changes_neither_labels_nor_scheme(project, add):
    assert add("1,ann,ask", store=False).summary == "Ready to add 1 label."
    project.refresh_from_db()
    assert (labels(project), project.own_acts, project.workers.count()) == ([], [], 0)


def test_a_file_of_blank_labels_adds_nothing(add):
    assert str(add("1,ann,")) == "Nothing was added. The file holds no labels.\nRows with a blank label, left out: 1."


def test_an_act_column_added_later_counts_as_one_more_rater(project, add, tmp_path):
    report = import_dialogues(project, save(tmp_path, "id,parent_id,text,act\n1,,A,O\n2,1,B,\n"))
    add("1,ann,CM.S")
    assert (report.added, report.labels) == (0, 1)
    assert sorted(project.judgments.values_list("choice", flat=True)) == ["CM.S", "O"]


def test_a_file_cannot_change_what_an_annotator_chose(db, tmp_path):
    project = make_project(branching=[1], raters=1)
    grow(project)
    [annotator] = label_all(project)
    row = f"{project.utterances.openers().get().key},{annotator.pseudonym},O"
    with pytest.raises(Refused, match="works in this project"):
        import_labels(project, save(tmp_path, f"task,worker,label\n{row}\n"))
