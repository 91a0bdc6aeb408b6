import math

import numpy as np
import orjson
import pytest

from training.__main__ import main
from training.evaluation.engagement import describe_play
from training.evaluation.measures import compare_replies, describe_replies
from training.evaluation.report import as_text, tables_of, to_latex
from training.evaluation.vectors import WordVectors


def test_figures_of_replies_equal_a_calculation_by_hand():
    vectors = WordVectors({"a": 0, "b": 1, "c": 2}, np.array([[1.0, 0], [0, 1], [-2, 0]]))
    assert compare_replies([["a", "b", "x"]], [["a", "b", "c"]], vectors) == pytest.approx(
        {"bleu_1": 2 / 3, "bleu_2": math.sqrt(1 / 3), "average": 0, "extrema": -1 / math.sqrt(10), "greedy": 5 / 6}
    )
    assert describe_replies([["a", "b", "a", "b"], ["c"]], [["a"], ["a"]]) == {
        "distinct_1": 3 / 5,
        "distinct_2": 2 / 3,
        "out_of_context": 3 / 5,
        "length": 2.5,
    }


def test_shares_of_dialogues_follow_the_scheme():
    dialogues = [[{"act": act} for act in acts] for acts in ([None, "CS.Q"], [None, "CM.Q", "CM.A", "O"])]
    assert describe_play(dialogues, ["CS.Q", "CM.Q", "CM.A", "O"]) == {
        "turns": 3,
        "with_switch": 0.5,
        "with_question": 1,
    }
    assert describe_play(dialogues, ["inform"]) == {"turns": 3, "with_switch": None, "with_question": None}


def test_generators_and_their_variants_stand_side_by_side_in_every_format(plato, dagm, capsys, monkeypatch):
    monkeypatch.setattr("training.evaluation.engagement.MOST_TURNS", 5)
    capsys.readouterr()
    options = ["--data", str(plato.data), "--replies=8", "--dialogues=2", "--json"]
    assert main(["evaluate", *options, f"p_1={plato.model}", f"d={dagm.model}"]) == 0
    report = orjson.loads(capsys.readouterr().out)
    assert {model["model"]: [row["act"] for row in model["per_act"]] for model in report["models"]} == {
        "p_1": [],
        "p_1:no-switch": [],
        "d": ["ask", "tell"],
        "d:sl": [],
    }
    assert all(3 <= model["turns"] <= 5 and 0 <= model["bleu_1"] <= 1 for model in report["models"])
    assert r"p\_1:no-switch & " in to_latex(tables_of(report))
    assert "d:sl talking to itself\n  A: " in as_text(report)


def test_classifier_cannot_be_evaluated_as_a_generator(classifier, capsys):
    assert main(["evaluate", "--data", str(classifier.data), str(classifier.model)]) == 1
    assert "Only plato and dagm models can talk" in capsys.readouterr().err
