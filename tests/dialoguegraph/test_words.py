import pytest

from dialoguegraph.words import distinct, segmenter


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("en", "Don't go, Zoë! 2 cats…", ["don't", "go", "zoë", "2", "cats"]),
        ("ja", "私は猫が好きです。　OK？", ["私", "は", "猫", "が", "好き", "です", "ok"]),
        ("zh-Hans", "我们喜欢北京。", ["我们", "喜欢", "北京"]),
        ("ja", "", []),
    ],
)
def test_text_is_cut_into_lower_case_words(language, text, words):
    assert segmenter(language)(text) == words


def test_distinct_counts_no_run_across_sentences():
    sentences = [["a", "b", "a"], ["a", "b"], ["c"]]
    assert [distinct(sentences, n) for n in (1, 2, 4)] == [3 / 6, 2 / 3, None]
