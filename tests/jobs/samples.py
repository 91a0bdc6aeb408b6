"""Jobs and models for tests that need no training."""

import io
import time
import zipfile
from datetime import timedelta

import numpy as np
import orjson
import psutil
from django.db.models.functions import Now
from safetensors.numpy import save

from crowd.jobs.archives import upload_model
from crowd.jobs.devices import LocalDevice, offer_devices
from crowd.jobs.models import Job, Queue

ACTS = {
    "recipe": "acts",
    "preset": "tiny",
    "settings": {"epochs": 2},
    "language": "en",
    "acts": ["ask", "<b>tell</b>"],
    "snapshot": "elsewhere",
    "metrics": {
        "accuracy": 0.85,
        "macro_f1": 0.8,
        "majority_accuracy": 0.7,
        "rater_agreement": 0.9,
        "test_utterances": 100,
    },
    "details": {
        "confusion": [[19, 11], [4, 66]],
        "per_act": [
            {"act": "ask", "precision": 19 / 23, "recall": 19 / 30, "f1": 38 / 53, "support": 30},
            {"act": "<b>tell</b>", "precision": 66 / 77, "recall": 66 / 70, "f1": 132 / 147, "support": 70},
        ],
    },
    "format_version": 1,
}
TOPIC = {
    **ACTS,
    "recipe": "topic",
    "acts": [],
    "metrics": {"auc": 0.9, "threshold": 0.2, "precision": 0.6, "recall": 0.8},
    "details": {
        "curve": [{"threshold": n / 100, "precision": (100 + n) / 200, "recall": (100 - n) / 100} for n in range(101)]
    },
}


def model_files(description=ACTS):
    return {
        "model.json": orjson.dumps(description),
        "model.safetensors": save({"weight": np.ones(3, np.float32)}),
        "config.json": b'{"model_type": "bert"}',
        "README.md": b"# A model\n",
    }


def zipped(files, prefix=""):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(prefix + name, content)
    file.seek(0)
    file.name = "model.zip"
    return file


def unzipped(pieces):
    with zipfile.ZipFile(io.BytesIO(b"".join(pieces))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def make_model(project, description=ACTS, name=""):
    return upload_model(project, zipped(model_files(description)), name)


def make_job(project, recipe="acts", preset="tiny", **fields):
    return Job.objects.create(project=project, recipe=recipe, preset=preset, **fields)


def offer(queue=Queue.CPU):
    offer_devices([LocalDevice(f"{queue} of elsewhere")], queue)


def fall_silent(job):
    Job.objects.filter(pk=job.pk).update(heartbeat_at=Now() - timedelta(minutes=1))


def fresh(job):
    return Job.objects.get(pk=job.pk)


def until(condition, seconds=300):
    """Wait for something to hold. The limit is there only so that a fault does not hang the tests."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.1)
    return result


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
