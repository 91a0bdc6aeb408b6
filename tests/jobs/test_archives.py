import io

import orjson
import pytest

from crowd.jobs import archives
from crowd.jobs.archives import pack_model, upload_model
from crowd.jobs.catalogue import move_threshold
from crowd.jobs.models import TrainedModel
from dialoguegraph.errors import Refused
from tests.factories import make_project
from tests.jobs.samples import ACTS, TOPIC, make_model, model_files, unzipped, zipped


@pytest.fixture
def project(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return make_project("study", topics=0)


@pytest.mark.parametrize("prefix", ["", "model/", "runs/実験 1/model/"])
def test_a_model_is_found_however_it_was_zipped(project, prefix):
    files = {prefix + name: content for name, content in {**model_files(), ".DS_Store": b""}.items()}
    model = upload_model(project, zipped({**files, f"__MACOSX/{prefix}._model.json": b""}))
    assert (model.name, model.recipe, model.info) == ("study-acts-uploaded", "acts", ACTS)
    assert {path.name: path.read_bytes() for path in model.folder.iterdir()} == model_files()


def test_names_are_unique(project):
    assert [make_model(project).name for _ in range(3)][1:] == ["study-acts-uploaded-2", "study-acts-uploaded-3"]
    with pytest.raises(Refused, match="already a model"):
        make_model(make_project(), name="study-acts-uploaded")


def described(base=ACTS, **changes):
    return {"model.json": orjson.dumps({**base, **changes})}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"pytorch_model.bin": b""}, "Remove pytorch_model.bin"),
        ({"modeling.py": b""}, "Remove modeling.py"),
        ({"config.json": b'{"auto_map": {"AutoModel": "modeling.Model"}}'}, "no remote code"),
        ({"config.json": b"{"}, "config.json is not valid JSON"),
        ({"model.safetensors": b"not weights at all"}, "not a safetensors file"),
        ({"model.safetensors": None}, "no model.safetensors"),
        ({"model.json": None}, "one model's folder"),
        (described(format_version=2), "not in format 1"),
        (described(recipe="other"), "no recipe 'other'"),
        (described(snapshot="a\0b"), "no valid 'text'"),
        (described(metrics={"accuracy": "high", "macro_f1": 1}), "no valid 'metrics'"),
        (described(details={"confusion": [[1, 2], [3]]}), "no valid 'confusion'"),
        (described(details={"per_act": [1]}), "no valid 'per_act'"),
        (described(TOPIC, details={"curve": [{"threshold": None, "precision": 1, "recall": 1}]}), "no valid 'curve'"),
    ],
)
def test_a_bad_model_is_refused_and_leaves_nothing(project, tmp_path, changes, message):
    files = {name: content for name, content in {**model_files(), **changes}.items() if content is not None}
    with pytest.raises(Refused, match=message):
        upload_model(project, zipped(files))
    assert (TrainedModel.objects.count(), list(tmp_path.glob("models/*"))) == (0, [])


def test_what_is_no_zip_or_too_large_unpacked_is_refused(project, monkeypatch):
    with pytest.raises(Refused, match="could not be unpacked as a ZIP"):
        upload_model(project, io.BytesIO(zipped(model_files()).read()[:-30]))
    monkeypatch.setattr(archives, "MAX_OTHER_BYTES", 10_000)
    with pytest.raises(Refused, match="This one is larger"):
        upload_model(project, zipped({**model_files(), "notes.txt": bytes(10_000)}))


def test_nothing_is_written_outside_the_models_folder(project, tmp_path):
    model = upload_model(project, zipped({**model_files(), "../up.txt": b"", f"{tmp_path}/absolute.txt": b""}))
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file()} == {model.folder}


def test_the_admins_threshold_travels_with_the_download_and_can_be_undone(project):
    model = make_model(project, TOPIC, "switch")
    move_threshold(model, 0.504)
    files = unzipped(pack_model(model))
    moved = {"auc": 0.9, "threshold": 0.5, "precision": 0.75, "recall": 0.5}
    assert orjson.loads(files["switch/model.json"]) == {**TOPIC, "metrics": moved}
    assert b"threshold was moved to 0.5" in files["switch/README.md"]
    assert upload_model(project, zipped(files)).info["metrics"] == moved

    move_threshold(model, None)
    assert orjson.loads(unzipped(pack_model(model))["switch/model.json"]) == TOPIC


@pytest.mark.parametrize(("description", "threshold"), [(TOPIC, 1.5), (TOPIC, float("nan")), (ACTS, 0.5)])
def test_an_impossible_threshold_is_refused(project, description, threshold):
    with pytest.raises(Refused, match="threshold"):
        move_threshold(make_model(project, description), threshold)
