"""A trained PLATO-JDS against a trigram model, and its topic switch on dialogues spliced from two topics.

python -m benchmarks.plato_quality trigram MODEL DIALOGUES
python -m benchmarks.plato_quality switch MODEL DIALOGUES [--splices 500]
"""

import argparse
import math
from pathlib import Path

import numpy as np
import torch

import dialoguegraph
from benchmarks.trigram import Trigram
from dialoguegraph.chat import Prompt
from dialoguegraph.corpus import Corpus
from dialoguegraph.recipes import read_model
from dialoguegraph.splits import SPLITS, TEST
from training import load_model
from training.dialogues import Dialogues
from training.plato.model import Plato
from training.plato.recipe import measure_surprise
from training.replies import training_texts, unseen_replies

TURNS = 8


def splice(corpus: Corpus, split: str, count: int) -> list[tuple[list[str], int]]:
    """Dialogues that go over to another topic's dialogue, in its middle, at a user's input; and where that is."""
    paths = [path for path in corpus.paths(split=split).to_pylist() if len(path["utterances"]) >= TURNS]
    if len({path["topic"] for path in paths}) < 2:
        raise SystemExit(f"Splicing needs dialogues of {TURNS} turns or more from two topics.")
    random, spliced = np.random.default_rng(0), []
    while len(spliced) < count:
        first, second = (paths[number] for number in random.choice(len(paths), 2))
        if first["topic"] != second["topic"]:
            place, start = 2 * random.integers(1, TURNS // 2), random.integers(TURNS - 3)
            spliced.append((first["utterances"][:place] + second["utterances"][start : start + 4], int(place)))
    return spliced


def report_switch(model: Plato, spliced: list[tuple[list[str], int]]) -> None:
    inputs = [(turns, turn, turn == place) for turns, place in spliced for turn in range(2, len(turns), 2)]
    contexts, scores = model.switch_topics([Prompt(turns[: turn + 1]) for turns, turn, _ in inputs])
    fired, at_splice = np.array(scores) < model.threshold, np.array([is_splice for *_, is_splice in inputs])
    print(f"The switch fires at {fired[at_splice].mean():.1%} of {at_splice.sum()} splices")
    print(f"and at {fired[~at_splice].mean():.1%} of {(~at_splice).sum()} other turns.")
    for name, wanted in (("a splice", at_splice), ("another turn", ~at_splice)):
        chosen, surprises = np.flatnonzero(wanted)[: len(spliced)], []
        replies = [inputs[number][0][inputs[number][1] + 1] for number in chosen]
        for pasts in ([contexts[n] for n in chosen], [inputs[n][0][: inputs[n][1] + 1] for n in chosen]):
            dialogues, rows = Dialogues.from_chains(
                [[*past, reply] for past, reply in zip(pasts, replies, strict=True)]
            )
            surprises.append(measure_surprise(model, dialogues, rows)[0])
        tokens, gains = sum(map(len, model.tokenize(replies))), surprises[1] - surprises[0]
        on, off = (math.exp(surprise.sum() / tokens) for surprise in surprises)
        print(
            f"After {name}, the true reply's perplexity is {on:.1f} with the switch and {off:.1f} without: "
            f"{gains.mean():+.2f} ± {1.96 * gains.std() / len(gains) ** 0.5:.2f} nats a reply."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["trigram", "switch"])
    parser.add_argument("model", type=Path)
    parser.add_argument("dialogues", type=Path)
    parser.add_argument("--splices", type=int, default=500)
    parser.add_argument("--split", choices=SPLITS, default=TEST, help="to splice")
    options = parser.parse_args()
    model, saved = load_model(options.model), read_model(options.model)
    corpus = dialoguegraph.load(options.dialogues, language=saved.language)
    if options.part == "switch":
        with torch.no_grad(), model.autocast():
            report_switch(model, splice(corpus, options.split, options.splices))
        return
    test = unseen_replies(corpus, model.settings.test_replies)
    trigram = Trigram(model.tokenize(training_texts(corpus)), model.tokenizer.get_vocab_size())
    perplexity = trigram.perplexity(model.tokenize(test.dialogues.texts_of(test.rows)))
    print(f"Perplexity on {len(test):,} test replies: {saved.metrics['perplexity']:.1f}, trigram {perplexity:.1f}")


if __name__ == "__main__":
    main()
