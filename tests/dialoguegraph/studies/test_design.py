from collections import Counter
from itertools import pairwise

import pytest

from dialoguegraph.studies.order import order_of, williams_design
from dialoguegraph.studies.preferences import Rated, preference_pairs
from dialoguegraph.studies.repetition import first_repeat, similarity


@pytest.mark.parametrize("models", range(2, 8))
@pytest.mark.parametrize("opinion", [0, 2])
def test_every_model_takes_every_place_and_follows_every_other_equally_often(models, opinion):
    orders = [order_of(models, 5, item, opinion) for item in range(3 * len(williams_design(models)))]
    places = Counter(pair for order in orders for pair in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert all(sorted(order) == list(range(models)) for order in orders)
    assert (len(places), len(set(places.values()))) == (models**2, 1)
    assert (len(neighbours), len(set(neighbours.values()))) == (models * (models - 1), 1)


def test_order_follows_the_seed_and_differs_between_the_raters_of_an_item():
    def orders(seed):
        return [order_of(3, seed, item, 0) for item in range(24)]

    assert orders(1) == orders(1) != orders(2)
    assert orders(1)[:6] != orders(1)[6:12]
    assert len({tuple(order_of(3, 1, 0, opinion)) for opinion in range(3)}) == 3
    assert order_of(1, 1, 7, 2) == [0]


@pytest.mark.parametrize(
    ("first", "second", "repeats"),
    [
        ("I don't know.", "i dont know!", True),
        (
            "I went to the market this morning and bought plums",
            "I went to the market this morning and bought plum",
            True,
        ),
        ("そうですね。", "そうですね！", True),
        ("ＯＫ", "ok", True),
        ("好", "好。", True),
        ("", " ", True),
        ("👍", "👍", True),
        ("👍", "😢", False),
        ("好", "不", False),
        ("I like tea.", "I like coffee.", False),
        ("猫が好きです。", "犬が好きです。", False),
        ("Yes.", "", False),
    ],
)
def test_repetition_is_judged_from_the_letters(first, second, repeats):
    assert similarity(first, second) == similarity(second, first)
    assert (first_repeat([first, "Go on.", second], both_speakers=False) == 2) is repeats


def test_a_person_who_repeats_themselves_does_not_end_the_models_chat():
    dialogue = ["Hello", "Why?", "Because", "Why?", "Hello"]
    assert first_repeat(dialogue, both_speakers=False) is None
    assert first_repeat(dialogue, both_speakers=True) == 3


def test_pairs_leave_out_ties_and_copies_and_end_with_the_assistant():
    rated = [Rated("a", ["Fine."], 1), Rated("b", ["Tea!"], 2), Rated("c", ["Tea!"], 2), Rated("d", ["Hm."], 1)]
    pairs = list(preference_pairs(["Hi.", "Hello.", "A drink?"], rated, whole=False))
    assert [(pair["model_chosen"], pair["model_rejected"]) for pair in pairs] == [("b", "a"), ("b", "d")]
    assert [message["role"] for message in pairs[0]["prompt"]] == ["user", "assistant", "user"]
    assert (pairs[0]["chosen"], pairs[0]["rejected"]) == (
        [{"role": "assistant", "content": "Tea!"}],
        [{"role": "assistant", "content": "Fine."}],
    )


def test_whole_dialogues_have_an_implicit_prompt():
    (pair,) = preference_pairs(["Hi."], [Rated("a", ["Yo.", "Bye."], 0), Rated("b", ["Yo.", "Tea?"], 2)], whole=True)
    assert "prompt" not in pair
    assert [tuple(message.values()) for message in pair["chosen"]] == [
        ("assistant", "Hi."),
        ("user", "Yo."),
        ("assistant", "Tea?"),
    ]
