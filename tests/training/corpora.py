"""Small model-written corpora whose acts and topics can be learnt in a few steps."""

import random

import pyarrow as pa

from dialoguegraph.corpus import Corpus
from dialoguegraph.schemas import LABELS, STORED_UTTERANCES

ACTS = ["ask", "tell", "unused"]
FORMS = {
    "en": {"ask": "do you like {} and {} ?", "tell": "i saw {} near {} ."},
    "ja": {"ask": "{}と{}は好きですか？", "tell": "{}の隣に{}がありました。"},
    "zh": {"ask": "你喜欢{}和{}吗？", "tell": "我在{}旁边看到了{}。"},
}
WORDS = {
    "en": [["rice", "soup", "bread", "plums"], ["trains", "ferries", "buses", "bikes"]],
    "ja": [["寿司", "味噌汁", "蕎麦", "梅"], ["電車", "船", "バス", "自転車"]],
    "zh": [["米饭", "汤", "面包", "李子"], ["火车", "渡轮", "公交", "单车"]],
}
SPLITS = ["train"] * 4 + ["validation"] * 2 + ["test"] * 2


def make_corpus(language="en", trees=16, branching=2, depth=2, labelled=("train", "validation", "test")):
    """Trees over two topics. Two raters give the true act, and in the test split a third always says "ask"."""
    chance, rows, labels = random.Random(0), [], []

    def grow(name, parent, turn, topic, split):
        act = chance.choice(["ask", "tell"])
        text = FORMS[language][act].format(*chance.choices(WORDS[language][topic], k=2))
        rows.append(
            {"id": name, "parent_id": parent, "text": text, "topic": str(topic), "speaker": "AB"[turn % 2]}
            | {"split": split, "act": act if split in labelled else None, "depth": turn, "can_end": True}
        )
        if split in labelled:
            votes = [act, act, "ask"] if split == "test" else [act, act]
            labels.extend({"task": name, "worker": str(rater), "label": vote} for rater, vote in enumerate(votes))
        for reply in range(branching if turn < depth else 0):
            grow(f"{name}.{reply}", name, turn + 1, topic, split)

    for tree in range(trees):
        grow(str(tree), None, 0, tree % 2, SPLITS[tree % len(SPLITS)])
    tables = pa.Table.from_pylist(rows, STORED_UTTERANCES), pa.Table.from_pylist(labels, LABELS)
    return Corpus(*tables, name="sample", language=language, acts=ACTS)


def with_column(corpus, name, values):
    table = corpus.utterances
    table = table.set_column(table.column_names.index(name), name, pa.array(values, pa.string()))
    return Corpus(table, corpus.labels, corpus.name, corpus.language, corpus.acts)
