import io
import shutil

import orjson
import pytest
from django.core.management import CommandError, call_command

from crowd.jobs import waiting
from crowd.jobs.archives import pack_model, upload_model
from crowd.jobs.models import Job, Prediction, TrainedModel
from crowd.models import Judgment
from tests.factories import signed_in
from tests.jobs.samples import make_model


def run(*arguments):
    output = io.StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue()


def test_with_no_worker_a_model_trains_travels_and_tags_from_a_moved_folder(corpus, client, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "before"
    trained = orjson.loads(run("train", corpus.slug, "acts", "--preset", "tiny", "--wait", "--json"))
    job = Job.objects.get()
    assert (trained["job"], trained["state"], trained["model"]) == (job.pk, "done", f"{corpus.slug}-acts-{job.pk}")
    assert 0 <= trained["metrics"]["accuracy"] <= 1
    assert sorted(path.name for path in job.folder.iterdir()) == ["events.jsonl", "log.txt"]
    for page in (f"jobs/{job.pk}", f"models/{trained['model']}"):
        text = signed_in(client).get(f"/p/{corpus.slug}/training/{page}").text
        assert f"{trained['metrics']['accuracy']:.1%}" in text

    upload_model(corpus, io.BytesIO(b"".join(pack_model(TrainedModel.objects.get()))), "copy")
    settings.MEDIA_ROOT = shutil.move(tmp_path / "before", tmp_path / "moved here")
    judgments = Judgment.objects.count()
    tagged = orjson.loads(run("tag", corpus.slug, "--model", "copy", "--json"))

    corpus.refresh_from_db()
    assert (tagged["tagged"], corpus.tagger.name) == (corpus.utterances.count(), "copy")
    assert set(Prediction.objects.values_list("act", flat=True)) <= {"CM.Q", "CM.A"}
    assert Judgment.objects.count() == judgments


def test_without_waiting_it_says_what_the_job_waits_for(project):
    text = run("train", project.slug, "acts", "--set", "epochs=2", "seed=1", "--set", "dropout=0.2")
    job = Job.objects.get()
    assert (job.preset, job.settings) == ("cpu", {"epochs": 2, "seed": 1, "dropout": 0.2})
    assert f"/p/{project.slug}/training/jobs/{job.pk}" in text
    assert text.endswith("./run worker\n")


def test_ctrl_c_cancels_the_job_and_says_how_to_resume_it(project, monkeypatch):
    def interrupt(job):
        raise KeyboardInterrupt

    monkeypatch.setattr(waiting, "run_here", interrupt)
    with pytest.raises(CommandError, match=rf"cancelled.*: ./run train {project.slug} acts --resume \d+ --wait"):
        run("train", project.slug, "acts", "--wait")
    job = Job.objects.get(state="cancelled")
    with pytest.raises(CommandError, match="keeps its preset"):
        run("train", project.slug, "acts", "--resume", str(job.pk), "--preset", "tiny")
    assert orjson.loads(run("train", project.slug, "acts", "--resume", str(job.pk), "--json"))["state"] == "queued"


def test_an_unknown_model_is_answered_with_the_known_ones(project):
    make_model(project, name="known")
    with pytest.raises(CommandError, match=r"no model 'other'\. The latest are: known\."):
        run("tag", project.slug, "--model", "other")
