from checks.load import Answer, differences


def test_a_lost_a_doubled_and_a_stray_answer_are_all_found():
    answers = [Answer("w", {"text": text}, 0) for text in ("kept", "lost", "doubled")]
    answers.append(Answer("v", {"labels": {"1": "O", "2": "O"}}, 0))
    utterances = [{"author": "w", "text": text} for text in ("kept", "doubled", "doubled", "stray")]
    utterances.append({"author": None, "text": "An opener"})
    labels = [{"worker": "v", "task": "1", "label": "O"}, {"worker": "v", "task": "2", "label": "CM.S"}]
    assert differences(answers, utterances, labels) == (
        {("w", "lost"): 1, ("v", "2", "O"): 1},
        {("w", "doubled"): 1, ("w", "stray"): 1, ("v", "2", "CM.S"): 1},
    )
