"""Test metrics of a recipe on a corpus, or on random draws of a few of its dialogues.

python -m benchmarks.accuracy acts DIALOGUES [--preset cpu] [--language en] [--set KEY=VALUE …]
python -m benchmarks.accuracy acts DIALOGUES --few 400 30 --draws 3
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

import dialoguegraph
from dialoguegraph.corpus import Corpus
from dialoguegraph.recipes import MODEL_FOLDER, PRESETS, RECIPES, parse_overrides, read_model
from dialoguegraph.snapshot import write_snapshot
from dialoguegraph.splits import TEST, TRAIN, VALIDATION
from training.commands import train
from training.dialogues import in_split


def draw_dialogues(corpus: Corpus, sizes: list[int], seed: int) -> Corpus:
    """So many training and validation trees at random, and the whole test split."""
    random, trees = np.random.default_rng(seed), np.cumsum(corpus.parents < 0)
    kept = in_split(corpus.utterances, TEST)
    for split, size in zip((TRAIN, VALIDATION), sizes, strict=True):
        drawn = random.choice(np.unique(trees[in_split(corpus.utterances, split)]), size, replace=False)
        kept = kept | np.isin(trees, drawn)
    return Corpus(corpus.utterances.filter(kept), corpus.labels, corpus.name, corpus.language, corpus.acts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recipe", choices=RECIPES)
    parser.add_argument("dialogues", type=Path)
    parser.add_argument("--preset", default="cpu", choices=PRESETS)
    parser.add_argument("--language", default="en")
    parser.add_argument("--set", nargs="+", default=[])
    parser.add_argument("--few", nargs=2, type=int, metavar=("TRAIN", "VALIDATION"))
    parser.add_argument("--draws", type=int, default=1)
    options = parser.parse_args()
    corpus, results = dialoguegraph.load(options.dialogues, language=options.language), []
    for draw in range(options.draws):
        with tempfile.TemporaryDirectory() as folder:
            data, out = Path(folder, "snapshot"), Path(folder, "run")
            write_snapshot(draw_dialogues(corpus, options.few, draw) if options.few else corpus, data)
            started, used = time.perf_counter(), time.process_time()
            train(
                options.recipe,
                data,
                out,
                options.preset,
                parse_overrides([f"seed={draw}", *options.set]),
                corpus.language,
            )
            print(f"Draw {draw + 1}: {time.perf_counter() - started:.0f} s, {time.process_time() - used:.0f} s of CPU")
            results.append(read_model(out / MODEL_FOLDER).metrics)
    for name in results[0]:
        values = [metrics.get(name) for metrics in results]
        if all(isinstance(value, float) for value in values):
            print(f"{name:20}{np.mean(values):.4f}  ({', '.join(f'{value:.4f}' for value in values)})")


if __name__ == "__main__":
    main()
