"""Training PLATO-JDS on the tree, against the same model on samples cut from it.

python -m benchmarks.tree_training DIALOGUES [--shapes full grown] [--batches 16] [--race 60] [--set KEY=VALUE …]

The trees take their texts from DIALOGUES. `full` has the paper's depth 8 and branching 3. `grown` is what 60 simulated
writers make of 50 topics and a budget of 5,000 utterances on a real server. An epoch's time is that of some of its
batches, drawn at random, scaled up by their share of its tokens. Every side has the same replies in a step, the same
optimiser, threads and precision, and computes logits only where there is a target. Padded samples are batched with
others of their length. Siblings here are unrelated texts, so they are less alike than a crowd's.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from copy import deepcopy
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch

import dialoguegraph
from benchmarks.installation import throwaway_installation
from benchmarks.padded import padded_latent_loss, padded_plain_loss
from benchmarks.workers import UNTIL_FINISHED, exported, write
from dialoguegraph.forest import Forest
from dialoguegraph.recipes import parse_overrides, resolve_settings
from training.dialogues import Dialogues
from training.engine.batches import Samples, endless_batches
from training.engine.run import Run, open_run
from training.generator import new_optimiser
from training.packs import Pack, Window
from training.plato.coherence import Coherence
from training.plato.layouts import Layout
from training.plato.model import Plato
from training.plato.network import new_network
from training.plato.speaker import Speaker
from training.plato.stages import COHERENCE, LATER_RATE, RESTART_SHARE, Covering, coherence_samples
from training.replies import Replies, training_texts
from training.text.tokens import prepare_tokenizer

CHECK_STEPS = 10
Sides = dict[str, tuple[torch.nn.Module, Samples]]


def full_shape(trees: int) -> np.ndarray:
    size = (3**9 - 1) // 2
    places = np.tile(np.arange(size), trees)
    return np.where(places > 0, (places - 1) // 3 + np.arange(trees * size) - places, -1)


def grown_shape() -> np.ndarray:
    with throwaway_installation() as installation:
        installation.serve()
        write(installation, "grown", 60, UNTIL_FINISHED, "--max-utterances", 5000)
        rows = exported(installation, "grown", "utterances")
    places = {row["id"]: place for place, row in enumerate(rows)}
    return np.array([places.get(row["parent_id"], -1) for row in rows])


def fill(parents: np.ndarray, texts: list[str], seed: int) -> Replies:
    """An eldest reply is the text that follows its parent's in the corpus, and its siblings start elsewhere."""
    sources = np.random.default_rng(seed).integers(len(texts), size=len(parents))
    depths, answered = np.zeros(len(parents), int), set()
    for row, parent in enumerate(parents.tolist()):
        if parent >= 0:
            depths[row] = depths[parent] + 1
            sources[row] = sources[row] if parent in answered else (sources[parent] + 1) % len(texts)
            answered.add(parent)
    order = Forest(None, parents).depth_first()
    return Replies(
        Dialogues([texts[source] for source in sources], depths % 2, parents, np.cumsum(parents < 0)),
        order[parents[order] >= 0],
    )


def tree_loss(speaker: Speaker, layout: Layout) -> torch.Tensor:
    return sum(speaker.latent_losses(layout)[:2])


def regrouped(covering: Covering, groups: list[np.ndarray], loss: Callable, layout: str = "") -> Samples:
    """The covering's replies with the same contexts, in other groups."""
    model, dialogues = covering.model, covering.dialogues

    def loss_of(numbers: np.ndarray) -> torch.Tensor:
        pack = Pack.of(dialogues, [groups[number] for number in numbers], covering.reach)
        return loss(model.speaker, model.lay_out(dialogues, pack, layout))

    tokens = np.array([covering.lengths[group].sum() for group in groups])
    if loss not in (padded_plain_loss, padded_latent_loss):
        return Samples(tokens, tokens, loss_of)
    parents = dialogues.parents[np.concatenate(groups)]
    contexts = covering.lengths[dialogues.ancestors(parents, model.window.turns - 1)].cumsum(axis=1)
    return Samples(tokens, tokens, loss_of, tokens + contexts[np.arange(len(groups)), covering.reach[parents] - 1])


def steps(run: Run, module: torch.nn.Module, samples: Samples) -> Iterator[tuple[float, int]]:
    """Train, and yield the seconds and the tokens of each step."""
    optimiser = new_optimiser(run, run.settings, module, run.settings.learning_rate * LATER_RATE)
    for batch in endless_batches(samples, run.settings.batch_tokens, 0):
        started = time.perf_counter()
        with run.hardware.autocast():
            loss = samples.loss(batch) / samples.targets[batch].sum()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(module.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()
        loss.item()  # A GPU has not finished until a result is read.
        yield time.perf_counter() - started, samples.tokens[batch].sum()


def time_epochs(run: Run, sides: Sides, batches: int) -> dict[str, float]:
    """Print and return each side's seconds for an epoch. They take turns, so that a drifting machine is fair to all."""
    runs = [steps(run, module, samples) for module, samples in sides.values()]
    # The first steps grow the heap and compile kernels, which an epoch pays for only once.
    totals = np.sum(list(islice(zip(*runs, strict=True), batches // 2, batches // 2 + batches)), axis=0)
    epochs = {
        name: seconds * samples.tokens.sum() / tokens
        for (name, (_, samples)), (seconds, tokens) in zip(sides.items(), totals, strict=True)
    }
    for name, seconds in epochs.items():
        ratio = seconds / epochs.get(f"{name.partition(',')[0]}, tree", seconds)
        print(f"  {name:58}{seconds:8.0f} s" + (f"   the tree is {ratio:.1f} times as fast" if ratio != 1 else ""))
    return epochs


def compare_epochs(run: Run, model: Plato, replies: Replies, batches: int, brief: bool) -> None:
    speaker, each = model.speaker, list(replies.rows[:, None])
    windows = Covering(model, replies, model.window, RESTART_SHARE)
    sides: Sides = {
        "stage 2.1, tree": (speaker, regrouped(windows, windows.groups, tree_loss)),
        "stage 2.1, padded": (speaker, regrouped(windows, each, padded_latent_loss)),
    }
    if brief:
        time_epochs(run, sides, batches)
        return
    pairs, whole = Covering(model, replies, Window(1)), Covering(model, replies, Window(model.window.turns))
    lines = replies.dialogues.ancestors(np.setdiff1d(replies.rows, replies.parents), model.window.turns)
    # The few paths that overflow the window are left out, which favours that side.
    paths = [line[line >= 0][-2::-1] for line in lines if whole.lengths[line].sum() <= model.window.tokens]
    ranker = Coherence(deepcopy(speaker.network))
    sides |= {
        "stage 2.1, the paper layout, unpadded": (speaker, regrouped(windows, each, tree_loss, "paper")),
        "stage 2.1, a sample per reply, unpadded, context read once": (speaker, regrouped(windows, each, tree_loss)),
        "stage 2.1, a sample per path, with a loss on every turn": (speaker, regrouped(whole, paths, tree_loss)),
        "stage 1, tree": (speaker, regrouped(pairs, pairs.groups, Speaker.plain_loss)),
        "stage 1, padded": (speaker, regrouped(pairs, each, padded_plain_loss)),
        COHERENCE: (ranker, coherence_samples(model, ranker, replies, {})),
    }
    epochs = time_epochs(run, sides, batches)
    padded, tree = (epochs[f"stage 1, {side}"] + epochs[f"stage 2.1, {side}"] for side in ("padded", "tree"))
    for name, rest in (("stages 1 and 2.1", 0), ("all three stages", epochs[COHERENCE])):
        print(f"  An epoch each of {name}: {(padded + rest) / (tree + rest):.1f} times as fast")


def race(run: Run, model: Plato, train: Replies, validation: Replies, count: int) -> None:
    """Shuffled, padded samples take `count` steps. The tree, from the same weights, trains until it is as good."""
    covering, start = Covering(model, train, model.window, RESTART_SHARE), deepcopy(model.state_dict())
    held_out = Covering(model, validation, model.window)
    checks = regrouped(held_out, held_out.groups, tree_loss)
    chosen = np.random.default_rng(0).permutation(len(checks))[:24]

    @torch.no_grad()
    def validation_loss() -> float:
        torch.manual_seed(0)
        with run.hardware.autocast():
            return checks.loss(chosen).item() / checks.targets[chosen].sum()

    padded = steps(run, model.speaker, regrouped(covering, list(train.rows[:, None]), padded_latent_loss))
    theirs, goal = sum(seconds for seconds, _ in islice(padded, count)), validation_loss()
    model.load_state_dict(start)
    tree, ours, taken = steps(run, model.speaker, regrouped(covering, covering.groups, tree_loss)), 0.0, 0
    while validation_loss() > goal and taken < 10 * count:
        ours, taken = ours + sum(seconds for seconds, _ in islice(tree, CHECK_STEPS)), taken + CHECK_STEPS
    verdict = f"{theirs / ours:.1f} times as fast" if validation_loss() <= goal else "not reached"
    print(
        f"  To validation loss {goal:.3f}: padded {count} steps in {theirs:.0f} s; the tree reached "
        f"{validation_loss():.3f} in {taken} steps and {ours:.0f} s: {verdict}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dialogues", type=Path)
    parser.add_argument("--shapes", nargs="+", choices=["full", "grown"], default=["full", "grown"])
    parser.add_argument("--batches", type=int, default=16)
    parser.add_argument("--race", type=int, default=60, help="steps of the race to one validation loss; 0 skips it")
    parser.add_argument("--brief", action="store_true", help="of the epochs, time only stage 2.1 against padding")
    parser.add_argument("--set", nargs="+", default=[])
    options = parser.parse_args()
    texts = training_texts(dialoguegraph.load(options.dialogues))
    settings: Any = resolve_settings("plato", "cpu", parse_overrides(options.set), "en")
    with tempfile.TemporaryDirectory() as folder, open_run(Path(folder), settings, {}) as run:
        tokenizer, held = prepare_tokenizer(run, texts), len(texts) // 10
        for shape in options.shapes:
            parents = full_shape(4) if shape == "full" else grown_shape()
            train, validation = fill(parents, texts[held:], 0), fill(parents, texts[:held], 1)
            print(f"{shape}: {len(train):,} replies")
            models = (Plato(settings, tokenizer, new_network(settings, tokenizer), "en", None) for _ in range(2))
            if options.batches:
                compare_epochs(run, next(models).to(run.hardware.device), train, options.batches, options.brief)
            if options.race:
                race(run, next(models).to(run.hardware.device), train, validation, options.race)


if __name__ == "__main__":
    main()
