import io

import orjson
import pytest

from training.__main__ import main
from training.terminal import split_act


def chat(monkeypatch, capsys, job, lines, *options):
    monkeypatch.setattr("sys.stdin", io.StringIO(lines))
    capsys.readouterr()
    return main(["chat", str(job.model), *options]), capsys.readouterr()


def test_each_line_gets_a_reply_and_an_act_can_be_forced_for_one(dagm, monkeypatch, capsys):
    status, output = chat(monkeypatch, capsys, dagm, "hi\n\n/ask so\n/new\nhi\n/ask\n", "--json", "--act=tell")
    replies = orjson.loads(output.out)
    assert (status, [(each["act"], each["switched"]) for each in replies]) == (0, [("tell", False), ("ask", False)] * 2)
    assert replies[0]["reply"] == replies[2]["reply"]


@pytest.mark.parametrize("line", ["/CS.Q 旅行は？", "/cs.q\u3000旅行は？", "／ＣＳ．Ｑ\u3000旅行は？"])
def test_act_is_forced_in_any_case_and_width(line):
    assert split_act(line, ["CM.Q", "CS.Q"]) == ("CS.Q", "旅行は？")


def test_standard_output_holds_only_the_replies(dagm, monkeypatch, capsys):
    _, output = chat(monkeypatch, capsys, dagm, "hi\nso\n")
    assert (len(output.out.splitlines()), output.err.count("the policy gave")) == (2, 2)


def test_act_that_a_model_lacks_is_refused_before_any_line_is_read(plato, monkeypatch, capsys):
    status, output = chat(monkeypatch, capsys, plato, "", "--act=ask")
    assert (status, output.err) == (1, "This model has no act 'ask'. It was trained without acts.\n")
