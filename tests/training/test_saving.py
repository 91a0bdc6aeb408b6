import shutil

import orjson
import pytest

from dialoguegraph.errors import Refused
from tests.training.corpora import ACTS
from training import load_model


@pytest.fixture
def copy(classifier, tmp_path):
    return shutil.copytree(classifier.model, tmp_path / "another place")


def test_moved_folder_runs_the_example_on_its_card(copy):
    assert sorted(path.name for path in copy.iterdir()) == [
        "README.md",
        "config.json",
        "model.json",
        "model.safetensors",
        "tokenizer.json",
    ]
    card, names = (copy / "README.md").read_text(), {}
    exec(card.split("```")[1].removeprefix("python").replace("path/to/this/folder", str(copy)), names)
    assert "| snapshot | sample |" in card
    assert names["model"].acts == ACTS


def test_odd_dialogues_are_tagged_or_refused(copy):
    model = load_model(copy)
    assert [len(model.tag(dialogue)) for dialogue in ([], [""], ["🙂", "🙂"])] == [0, 1, 2]
    with pytest.raises(Refused, match="list of utterances"):
        model.tag("one text")


@pytest.mark.parametrize("name", ["config.json", "model.json", "model.safetensors", "tokenizer.json"])
def test_damaged_file_is_refused(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:50])
    with pytest.raises(Refused, match=r"damaged|not valid JSON"):
        load_model(copy)


def test_code_in_a_model_folder_is_not_run(copy):
    (copy / "own.py").write_text("raise SystemExit")
    config = orjson.loads((copy / "config.json").read_bytes())
    config |= {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (copy / "config.json").write_bytes(orjson.dumps(config))
    with pytest.raises(Refused):
        load_model(copy)
