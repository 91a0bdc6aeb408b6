import pytest

from crowd.models import Project
from crowd.quality.checks import suspicions


@pytest.mark.parametrize(
    ("language", "text", "reasons"),
    [
        ("en", "I went there on 2024-05-17 at 10:30, and paid 1,200,000.50 for it.", []),
        ("en", "Pi is 3.14159265358979, and I love 寿司.", []),
        ("en", "A classic pass.", []),
        ("en", "What an ASS!", ["word"]),
        ("en", "Write to ann@example.org", ["contact"]),
        ("en", "Call +1 (555) 010-9999 today", ["contact"]),
        ("en", "今日はいい天気ですね", ["language"]),
        ("ru", "Сегодня хорошая погода", []),
        ("ru", "The weather is nice today", ["language"]),
        ("ja", "Nintendo Switchで遊んでいます", []),
        ("ja", "OK", []),
        ("ja", "東京大学", []),
        ("ja", "あいつはバカだ", ["word"]),
        ("ja", "電話は０９０－１２３４－５６７８です", ["contact"]),
        ("ja", "我今天想去公园散步然后吃饭", ["language"]),
        ("ja", "I do not speak the language", ["language"]),
        ("zh", "我今天想去公园散步然后吃饭", []),
        ("ur-Aran", "The weather is nice today", ["language"]),
        ("zh-Hant", "今日はいい天気ですね", ["language"]),
    ],
)
def test_text_is_flagged_for_exactly_its_faults(language, text, reasons):
    project = Project(language=language, word_list=["ass", "ﾊﾞｶ"])
    assert list(suspicions(project, text, pasted=False, seconds=60, written_before=0)) == reasons


@pytest.mark.parametrize(
    ("text", "pasted", "seconds", "written_before", "reasons"),
    [
        ("This is quite an ordinary reply.", True, 0.1, 0, ["pasted"]),
        ("This is quite an ordinary reply.", False, 0.5, 0, ["fast"]),
        ("This is quite an ordinary reply.", False, 4, 1, ["repeated"]),
        ("Yes.", False, 0.1, 3, []),
        ("Yes.", False, 5, 10, ["repeated"]),
    ],
)
def test_way_of_writing_is_flagged(text, pasted, seconds, written_before, reasons):
    assert list(suspicions(Project(), text, pasted, seconds, written_before)) == reasons
