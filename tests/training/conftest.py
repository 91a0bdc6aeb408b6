from dataclasses import dataclass
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from dialoguegraph.recipes import MODEL_FOLDER, WEIGHTS_FILE, read_model, read_progress
from dialoguegraph.snapshot import write_snapshot
from tests.training.corpora import make_corpus
from training.__main__ import main


@dataclass
class Job:
    """A run of the command line, in this process unless a test starts `arguments` itself."""

    arguments: list[str]
    data: Path
    out: Path

    def run(self, *more):
        return main([*self.arguments, *more])

    def finished(self):
        assert self.run() == 0, self.progress.error
        return self

    def failure(self):
        assert self.run() == 1
        assert not self.model.exists()
        return self.progress.error

    @property
    def model(self):
        return self.out / MODEL_FOLDER

    @property
    def progress(self):
        return read_progress(self.out)

    @property
    def saved(self):
        return read_model(self.model)

    def has_weights_of(self, other):
        ours, theirs = (load_file(job.model / WEIGHTS_FILE) for job in (self, other))
        return ours.keys() == theirs.keys() and all(torch.equal(ours[name], theirs[name]) for name in ours)


@pytest.fixture(scope="session")
def job(tmp_path_factory):
    def make(recipe="acts", corpus=None, preset="tiny", builds_on=None, **settings):
        folder = tmp_path_factory.mktemp("job")
        data, out = folder / "snapshot", folder / "run"
        write_snapshot(corpus or make_corpus(), data)
        settings = {"steps": 8, "batch_tokens": 256, "threads": 1, "device": "cpu"} | settings
        arguments = [recipe, "--data", str(data), "--out", str(out), "--preset", preset]
        arguments += ["--with", str(builds_on.model), "--set"] if builds_on else ["--set"]
        return Job([*arguments, *(f"{name}={value}" for name, value in settings.items())], data, out)

    return make


@pytest.fixture(scope="session")
def classifier(job):
    return job(steps=30).finished()


@pytest.fixture(scope="session")
def paper_classifier(job):
    return job(preset="paper", steps=40, width=16, validations=2, precision="fp32").finished()


@pytest.fixture(scope="session")
def discriminator(job):
    return job("topic", steps=40).finished()


@pytest.fixture(scope="session")
def plato(job, discriminator):
    return job("plato", steps=30, latents=6, builds_on=discriminator).finished()


@pytest.fixture(scope="session")
def dagm(job, classifier):
    return job(
        "dagm", steps=60, learning_rate=0.02, updates=2, test_dialogues=4, validations=2, builds_on=classifier
    ).finished()


@pytest.fixture
def interrupt(monkeypatch):
    """Makes a method raise on one of its calls, once."""

    def arrange(owner, name, call, error=KeyboardInterrupt):
        original, calls = getattr(owner, name), []

        def counted(*arguments, **options):
            calls.append(None)
            if len(calls) == call:
                raise error
            return original(*arguments, **options)

        monkeypatch.setattr(owner, name, counted)
        return calls

    return arrange
