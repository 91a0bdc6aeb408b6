import json

import pytest
from django.core.management import CommandError, call_command

from tests.factories import make_project
from tests.files import save


@pytest.fixture
def project(db):
    return make_project(topics=0, language="ja")


@pytest.fixture
def run(project, tmp_path, capsys):
    def run_command(name, content, *options):
        call_command(name, project.slug, str(save(tmp_path, content)), *options)
        return capsys.readouterr().out

    return run_command


def test_topics_from_japanese_excel_open_slots_once(project, run):
    content = "topic,opener\r\n料理,髙橋さん、①番は？\r\n"
    assert run("import_topics", content, "--dry-run") == "Ready to add 1 opener.\n"
    assert not project.slots.exists()
    assert run("import_topics", content.encode("cp932")).startswith("Added 1 opener.\nThe file was read as cp932.")
    assert run("import_topics", content) == "Nothing was added. The project already has 1 opener from this file.\n"
    assert list(project.utterances.values_list("topic__name", "text")) == [("料理", "髙橋さん、①番は？")]
    assert project.slots.count() == 2


def test_a_topic_past_the_projects_limit_is_named_with_its_row(project, run):
    with pytest.raises(CommandError, match=r"^Row 3: topic is over 300 characters"):
        run("import_topics", f"topic,opener\na,b\n{'c' * 301},d\n")
    assert not project.topics.exists()


def test_dialogues_and_labels_report_as_json(run):
    dialogues = json.loads(run("import_dialogues", "message_id,text\n1,A\n", "--format", "oasst", "--json"))
    labels = json.loads(run("import_labels", "task,worker,label\n1,a,O\n1,b,O\n", "--json"))
    assert (dialogues["added"], dialogues["read_as"]) == (1, "Open-Assistant, from UTF-8 text with commas")
    assert (labels["added"], labels["counts"]["Labels by act"]) == (2, {"O": 2})
