"""A seeded synthetic corpus of any size. Its words are made up, with a natural spread of lengths and frequencies.

python -m benchmarks.corpus 1700000 corpus.parquet [--shape trees|linear] [--seed 0] [--labels labels.parquet]
"""

import argparse
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.writing.tables import save_table

TOPICS = 50
BRANCHING, DEPTH = 3, 8
VOCABULARY = 20_000
# One script for each third of the topics: its syllables, the space between words, and how a sentence may end.
SCRIPTS = [
    ([c + v for c in "bdfghklmnprstvw" for v in ("a", "e", "i", "o", "u", "an")], " ", [".", "?", "!", ", right?"]),
    (
        list("あいうえおかきくけこさしすせそたちつてとなにのはまもらりるんアイカスト日本人今年見行食話"),
        "",
        ["。", "？", "ね！"],
    ),
    (list("的一是不了人我在有他这中大来上个到说们为子和你地出道也时年得就那要下以生会"), "", ["。", "吗？", "！"]),
]
# One text in twenty ends in something that a format has to escape.
ODDITIES = [' "really"', "\nP.S.", " 🙂", "\t\\o/", " <3 & more"]
ACTS = ["CM.S", "CM.Q", "CM.A", "CS.S", "CS.Q", "CS.A", "O"]


def synthetic_corpus(rows: int, shape: str = "trees", seed: int = 0) -> pa.Table:
    """The columns id, parent_id, text and topic, parents first.

    `trees` are the PLATO-JDS paper's, with three replies to each utterance down to turn 8; the last may be cut short.
    `linear` dialogues have 4 to 16 turns.
    """
    random = np.random.default_rng(seed)
    tree, parents = _trees(rows) if shape == "trees" else _linear(rows, random)
    ids = pc.binary_join_element_wise("u", pa.array(np.arange(rows)).cast(pa.string()), "")
    topic = tree % TOPICS
    return pa.table(
        {
            "id": ids,
            "parent_id": ids.take(pa.array(parents, mask=parents < 0)),
            "text": _texts(topic % len(SCRIPTS), random),
            "topic": pa.array([f"Topic {number + 1}" for number in range(TOPICS)]).take(topic),
        }
    )


def synthetic_labels(ids: pa.ChunkedArray, raters: int = 3, seed: int = 0) -> pa.Table:
    """Simulated labels for each id from `raters` of 60 people, who choose the true act four times in five."""
    random = np.random.default_rng(seed)
    items = np.repeat(np.arange(len(ids)), raters)
    workers = (random.integers(60, size=len(ids))[items] + np.tile(np.arange(raters), len(ids))) % 60
    truth = random.integers(len(ACTS), size=len(ids))[items]
    labels = np.where(random.random(len(items)) < 0.8, truth, random.integers(len(ACTS), size=len(items)))
    names = pa.array([f"rater-{number}" for number in range(60)])
    return pa.table({"task": ids.take(items), "worker": names.take(workers), "label": pa.array(ACTS).take(labels)})


def _trees(rows: int) -> tuple[np.ndarray, np.ndarray]:
    size = (BRANCHING ** (DEPTH + 1) - 1) // (BRANCHING - 1)
    tree, place = np.divmod(np.arange(rows), size)
    return tree, np.where(place == 0, -1, tree * size + (place - 1) // BRANCHING)


def _linear(rows: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    lengths = random.integers(4, 17, size=rows // 4 + 1)
    tree = np.repeat(np.arange(len(lengths)), lengths)[:rows]
    return tree, np.where(np.diff(tree, prepend=-1) == 1, -1, np.arange(rows) - 1)


def _texts(scripts: np.ndarray, random: np.random.Generator) -> pa.Array:
    order = np.argsort(scripts, kind="stable")
    parts = [_sentences(int((scripts == number).sum()), *script, random) for number, script in enumerate(SCRIPTS)]
    odd = pa.array(random.integers(len(ODDITIES), size=len(scripts)), mask=random.random(len(scripts)) > 0.05)
    texts = pa.concat_arrays(parts).take(np.argsort(order))
    return pc.binary_join_element_wise(texts, pa.array(ODDITIES).take(odd).fill_null(""), "")


def _sentences(count: int, syllables: list[str], space: str, ends: list[str], random: np.random.Generator) -> pa.Array:
    # Zipf's law: the commonest words are the shortest.
    ranks = np.arange(1, VOCABULARY + 1)
    lengths = 1 + np.log10(ranks + 9).astype(int) // 2 + (random.random(VOCABULARY) < 0.5)
    words = _runs(pa.array(syllables).take(random.integers(len(syllables), size=lengths.sum())), lengths, "")
    lengths = 2 + random.negative_binomial(4, 0.35, size=count)
    chosen = random.choice(VOCABULARY, size=lengths.sum(), p=(1 / ranks) / (1 / ranks).sum())
    endings = pa.array(ends).take(random.integers(len(ends), size=count))
    return pc.binary_join_element_wise(_runs(words.take(chosen), lengths, space), endings, "")


def _runs(pieces: pa.Array, lengths: np.ndarray, separator: str) -> pa.Array:
    return pc.binary_join(pa.ListArray.from_arrays(np.concatenate([[0], np.cumsum(lengths)]), pieces), separator)


def main() -> None:
    parser = argparse.ArgumentParser(description="Write a synthetic utterance table.")
    parser.add_argument("rows", type=int)
    parser.add_argument("out", type=Path, help="a file ending in .jsonl, .parquet, .csv or .xlsx")
    parser.add_argument("--shape", choices=["trees", "linear"], default="trees")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--labels", type=Path, help="also write simulated labels to this file")
    parser.add_argument("--raters", type=int, default=3, help="how many labels each utterance gets")
    options = parser.parse_args()
    corpus = synthetic_corpus(options.rows, options.shape, options.seed)
    save_table(corpus, options.out)
    if options.labels:
        save_table(synthetic_labels(corpus["id"], options.raters, options.seed), options.labels)


if __name__ == "__main__":
    main()
