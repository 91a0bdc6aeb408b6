import socket
from pathlib import Path

import pytest

from dialoguegraph.errors import Refused, Unavailable
from tests.jobs.samples import until
from training.serving.batching import ALWAYS_ADMITTED, MOST_ADMITTED, Batcher, Request
from training.serving.server import listening
from training.serving.shelf import Shelf

ERRORS = {
    "refuse": Refused("No.", field="act"),
    "crash": KeyError("secret"),
    "huge": RuntimeError("CUDA out of memory"),
}


class Shouter:
    def __init__(self, batches):
        self.batches = batches

    def answer(self, prompts):
        lines = [prompt.turns[0] for prompt in prompts]
        self.batches.append(lines)
        for line in ERRORS.keys() & lines:
            raise ERRORS[line]
        return [line.upper() for line in lines]


@pytest.fixture
def batches():
    return []


@pytest.fixture
def batcher(batches):
    return Batcher(Shelf(1, lambda folder: Shouter(batches)))


def submit(batcher, *lines, model="absent"):
    return batcher.submit(Request(Path(model), "answer", [{"turns": [line]} for line in lines]))


def drain(batcher):
    while batcher.waiting:
        batcher.answer_next()


def test_requests_for_one_model_are_answered_together_and_each_gets_its_own(batcher, batches):
    futures = [submit(batcher, "a", "b"), submit(batcher, "c", model="other"), submit(batcher), submit(batcher, "d")]
    futures += [submit(batcher, *"e" * 14)]
    drain(batcher)
    assert batches == [["a", "b", "d"], ["c"], ["e"] * 14]
    assert [future.result() for future in futures] == [["A", "B"], ["C"], [], ["D"], ["E"] * 14]


def test_those_who_come_while_the_model_loads_join_the_first_batch(batcher, batches):
    def load(folder):
        for number in range(9):
            submit(batcher, str(number))
        return Shouter(batches)

    batcher.shelf.load = load
    submit(batcher, "first")
    batcher.answer_next()
    assert batches == [["first", *"012345678"]]


@pytest.mark.parametrize(("seconds", "admitted"), [(5, ALWAYS_ADMITTED), (0.25, 41), (0.001, MOST_ADMITTED)])
def test_overload_is_refused_at_once_and_passes(batcher, seconds, admitted):
    batcher.seconds_an_item = seconds
    for _ in range(admitted):
        submit(batcher, "a")
    with pytest.raises(Unavailable, match="busy"):
        submit(batcher, "a")
    drain(batcher)
    assert not submit(batcher, "a").done()


def test_a_request_counts_by_its_items(batcher):
    submit(batcher, *"a" * ALWAYS_ADMITTED)
    with pytest.raises(Unavailable, match="busy"):
        submit(batcher, "b")


def test_nothing_is_computed_for_a_caller_who_has_hung_up(batcher, batches, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with listening(Path("s"), batcher), socket.socket(socket.AF_UNIX) as gone, socket.socket(socket.AF_UNIX) as here:
        for caller, line in [(gone, b"gone"), (here, b"here")]:
            caller.connect("s")
            caller.sendall(b'{"folder": "x", "method": "answer", "items": [{"turns": ["%s"]}]}\n' % line)
        until(lambda: len(batcher.waiting) == 2, 10)
        gone.close()
        drain(batcher)
        assert (batches, b"HERE" in here.recv(100)) == ([["here"]], True)


def test_bad_request_fails_alone(batcher, caplog):
    futures = [submit(batcher, line) for line in ("a", "refuse", "crash", "huge", "b")]
    drain(batcher)
    assert [future.result() for future in futures[::4]] == [["A"], ["B"]]
    assert [(type(error := future.exception()), str(error)[:29], error.field) for future in futures[1:4]] == [
        (Refused, "No.", "act"),
        (Refused, "The model met an unexpected e", None),
        (Unavailable, "The models ran out of memory,", None),
    ]
    assert "KeyError" in caplog.text


def test_shelf_keeps_within_its_limit_by_unloading_what_was_used_longest_ago(tmp_path, monkeypatch):
    monkeypatch.setattr("training.serving.shelf.release_memory", lambda: None)
    for name, size in {"a": 40, "b": 20, "b/part": 20, "c": 40, "large": 101}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "model.safetensors").write_bytes(bytes(size))
    loads = []
    shelf = Shelf(100, lambda folder: loads.append((folder.name, [each.name for each in shelf.loaded])))
    for name in "abacab":
        shelf.take(tmp_path / name)
    assert loads == [("a", []), ("b", ["a"]), ("c", ["a"]), ("b", ["a"])]
    with pytest.raises(Refused, match="MODEL_MEMORY_GB"):
        shelf.take(tmp_path / "large")
    shelf.unload_idle()
    assert len(shelf.loaded) == 2
    shelf.unload_idle(0)
    assert shelf.loaded == {}
