import errno
import os
import socket
import subprocess
import sys
import time

import pytest
from filelock import FileLock

from tests.training.corpora import make_corpus, with_column
from training.engine import checkpoints, loop, run
from training.engine.loop import Loop

STAGE = "classifier"


def losses(job):
    stage = job.progress.stages[STAGE]
    return [loss for _, loss in stage.losses + stage.validation_losses]


def run_in_two_processes(job):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    torchrun = ["torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    subprocess.run([sys.executable, "-m", *torchrun, "-m", "training", *job.arguments], check=True, timeout=300)


def test_killed_process_resumes_to_the_weights_and_curve_of_an_undisturbed_run(job):
    calm, killed = (job(steps=48, dropout=0.1, patience=9) for _ in range(2))
    with subprocess.Popen([sys.executable, "-m", "training", *killed.arguments], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not any(stage.step > 13 for stage in killed.progress.stages.values()):
            time.sleep(0.01)
        process.kill()
    assert killed.finished().has_weights_of(calm.finished())
    assert losses(killed) == losses(calm)


@pytest.mark.parametrize(
    ("options", "call", "calls"),
    [
        ({"recipe": "topic", "accumulation": 2}, 6, 10),
        ({"preset": "paper", "width": 8, "validations": 4}, 6, 18),
        ({"preset": "paper", "width": 8, "validations": 4}, 14, 18),
    ],
)
def test_run_resumes_within_any_stage_and_repeats_only_steps_after_the_checkpoint(job, interrupt, options, call, calls):
    calm, stopped = job(dropout=0.1, **options).finished(), job(dropout=0.1, **options)
    steps = interrupt(Loop, "take_step", call)
    assert stopped.run() == 130
    assert stopped.finished().has_weights_of(calm)
    assert len(steps) == calls


def test_two_processes_under_torchrun_reach_the_losses_of_one(job):
    # Batches this small often hold one sample, which leaves a process with none.
    alone, shared = (job(batch_tokens=100, accumulation=2) for _ in range(2))
    run_in_two_processes(shared)
    assert shared.progress.device == "2 × CPU, 1 thread, fp32"
    assert losses(shared) == pytest.approx(losses(alone.finished()), abs=1e-4)
    assert shared.saved.metrics == alone.saved.metrics


def test_two_processes_get_through_a_job_of_several_models_with_tagging(job):
    shared = job("dagm", make_corpus(labelled=("train",)), steps=2, reply_tokens=3, test_dialogues=2, test_replies=10)
    run_in_two_processes(shared)
    assert list(shared.progress.stages) == ["classifier", "tagging", "generator", "policy", "relevance", "self-play"]
    assert shared.saved.metrics["length_rl"] >= 3


def test_time_budget_becomes_a_step_count_that_a_resumed_run_keeps(job, interrupt, monkeypatch):
    clock = iter(range(10**6))
    monkeypatch.setattr(loop, "monotonic", lambda: next(clock))
    timed = job(steps=0, epochs=1000, minutes=0.2)
    interrupt(Loop, "take_step", 1)
    assert timed.run() == 130
    clock = iter(range(0, 10**6, 5))
    assert timed.finished().saved.details["steps"] == {STAGE: int(12 / loop.OVERHEAD)}
    assert timed.has_weights_of(job(steps=10).finished())


def test_training_stops_early_and_goes_back_to_its_best_weights(job, monkeypatch):
    keep_best, given, seen = Loop.keep_best, iter([3, 1, 2, 2]), []

    def scripted(self, position, loss):
        seen.append(self.weights["head.past.bias"].clone())
        keep_best(self, position, next(given))

    monkeypatch.setattr(Loop, "keep_best", scripted)
    early = job(steps=20, validations=10, patience=2).finished()
    assert (early.progress.stages[STAGE].step, early.progress.stages[STAGE].steps) == (8, 8)
    assert checkpoints.safe_open(early.model / "model.safetensors", "pt").get_tensor("head.past.bias").equal(seen[1])


def test_finished_run_is_not_trained_again(classifier, interrupt):
    interrupt(Loop, "take_step", 1)
    assert classifier.finished().progress.metrics == classifier.saved.metrics
    assert not (classifier.out / "checkpoints").exists()


def test_folder_of_another_run_is_refused_and_left_alone(classifier, capsys):
    before = classifier.progress
    assert classifier.run("seed=1") == 1
    assert "differs in seed" in capsys.readouterr().err
    assert classifier.progress == before


def test_checkpoints_of_another_program_are_not_deleted(job, capsys):
    careless = job()
    (careless.out / "checkpoints").mkdir(parents=True)
    (careless.out / "checkpoints" / "theirs.pt").write_text("kept")
    assert careless.run() == 1
    assert "Choose a new or empty folder" in capsys.readouterr().err
    assert (careless.out / "checkpoints" / "theirs.pt").read_text() == "kept"


def test_folder_in_use_is_refused(job, monkeypatch, capsys):
    monkeypatch.setattr(run, "LOCK_SECONDS", 0)
    second = job()
    with FileLock(second.out / "run.lock"):
        assert second.run() == 1
    assert "Another run is using" in capsys.readouterr().err


def test_full_disk_is_named_and_the_run_resumes_once_there_is_room(job, interrupt):
    calm, cramped = job().finished(), job()
    interrupt(checkpoints, "save_file", 3, OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)))
    assert cramped.failure().startswith("The disk is full")
    with (cramped.out / "events.jsonl").open("a") as events:
        events.write('{"event": "ste')
    assert cramped.finished().has_weights_of(calm)
    assert cramped.progress.error == ""


def test_exhausted_memory_says_to_shrink_the_batch(job, monkeypatch):
    monkeypatch.setattr(Loop, "backpropagate", lambda *_: loop.torch.empty(2**60, dtype=loop.torch.int8))
    assert "Halve batch_tokens" in job().failure()


def test_loss_that_is_not_finite_says_to_lower_the_rate(job, monkeypatch):
    monkeypatch.setattr("training.engine.optimisers.HEAD_RATE", 1e30)
    assert "learning_rate below 0.003" in job().failure()


def test_bf16_trains_to_nearly_the_losses_of_fp32(job):
    assert losses(job(precision="bf16", steps=2).finished()) == pytest.approx(losses(job(steps=2).finished()), abs=0.05)


@pytest.mark.parametrize("recipe", ["acts", "topic"])
def test_held_out_subtrees_do_not_reach_the_weights(job, recipe):
    corpus = make_corpus(trees=4)
    ids, texts = corpus.utterances["id"].to_pylist(), corpus.utterances["text"].to_pylist()
    corpus = with_column(corpus, "split", ["test" if name[1:3] == ".0" else "train" for name in ids])
    changed = with_column(
        corpus, "text", ["xyz xyz" if name[1:3] == ".0" else text for name, text in zip(ids, texts, strict=True)]
    )
    assert job(recipe, corpus).finished().has_weights_of(job(recipe, changed).finished())
