"""How long a trained generator takes to reply, and the ratios against the usual way.

python -m benchmarks.decoding MODEL DIALOGUES [--contexts 20] [--set KEY=VALUE …]

PLATO-JDS: 20 candidates against transformers' `generate` on the same weights.
DAGM: one small policy update from a cold cache against one rollout at a time with no cache.
"""

import argparse
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch

import dialoguegraph
from benchmarks.padded import generate_candidates, samples_of
from dialoguegraph.chat import Prompt
from dialoguegraph.recipes import parse_overrides, read_model
from training import load_model
from training.dagm.model import Dagm
from training.dagm.policy import Policy
from training.dagm.reinforce import reinforce
from training.dagm.selfplay import Arena, Talk
from training.dialogues import Dialogues
from training.engine.hardware import prepare_hardware
from training.packs import Pack
from training.plato.model import Plato
from training.replies import unseen_replies


class NaiveArena(Arena):
    """Plays one dialogue after another, and searches every beam anew."""

    def play(
        self,
        policy: Policy,
        talks: Sequence[Talk],
        draws: np.ndarray,
        first_acts: np.ndarray | None = None,
        explore: np.ndarray | None = None,
    ) -> list[Talk]:
        played = []
        for number, talk in enumerate(talks):
            own = slice(number, number + 1)
            choices = (None if given is None else given[own] for given in (first_acts, explore))
            played += super().play(policy, [talk], draws[own], *choices)
            self.beams.clear()
            self.vectors.clear()
        return played


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


@torch.no_grad()
def time_candidates(model: Plato, contexts: list[list[str]]) -> None:
    steps: tuple[list[int], list[int]] = [], []

    def ours(turns: list[str]) -> None:
        steps[0].append(max(map(len, model.write([Prompt(turns)], [turns])[0])))

    def theirs(turns: list[str]) -> None:
        dialogues, rows = Dialogues.from_chains([[*turns, ""]])
        pack = Pack.of(dialogues, [rows], model.reach_of(dialogues, rows - 1))
        ((context, (marker,)),) = samples_of(model.lay_out(dialogues, pack))
        top_k, most = model.settings.top_k, model.limit_of(Prompt(turns))
        steps[1].append(generate_candidates(model.speaker, context, marker, top_k, most).shape[1])

    with model.autocast():
        times = np.array([[seconds(side, turns) for side in (ours, theirs)] for turns in contexts[:1] + contexts])[1:]
    mine, usual = times.mean(axis=0)
    print(
        f"All candidates: {mine:.3f} s in {np.mean(steps[0]):.0f} steps, and from generate {usual:.3f} s in "
        f"{np.mean(steps[1]):.0f} steps: {usual / mine:.1f} times as fast"
    )


def time_update(model: Dagm, contexts: list[list[str]]) -> None:
    openers, policy, times = [Talk((turns[-1],), (model.known_acts[0],)) for turns in contexts], model.policy("sl"), []
    for arena in (Arena(model), NaiveArena(model)):
        torch.manual_seed(0)
        policy.train()
        started = time.perf_counter()
        with model.autocast():
            loss, _ = reinforce(arena, policy, openers)
        loss.backward()
        times.append((time.perf_counter() - started, arena))
    (mine, arena), (usual, naive), settings = *times, model.settings
    print(
        f"An update on {len(openers)} dialogues, up to {settings.states} turns of each, {settings.rollouts} rollouts: "
        f"{mine:.2f} s for {arena.asked:,} turns, {1 - arena.searched / arena.asked:.0%} of them from the cache, "
        f"and {usual:.1f} s for {naive.asked:,} one at a time: {usual / mine:.1f} times as fast"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("dialogues", type=Path)
    parser.add_argument("--contexts", type=int, default=20)
    parser.add_argument("--set", nargs="+", default=[], help="settings in place of the model's, such as rollouts=10")
    options = parser.parse_args()
    model = load_model(options.model)
    model.settings = model.settings.changed(parse_overrides(options.set))
    print(prepare_hardware(model.device, model.settings, 1).name)
    test = unseen_replies(
        dialoguegraph.load(options.dialogues, language=read_model(options.model).language), options.contexts
    )
    contexts = [test.dialogues.turns_to(row, 20) for row in test.parents]
    times = [seconds(model.reply, turns) for turns in contexts[:1] + contexts][1:]
    print(f"A whole reply: median {statistics.median(times):.3f} s, slowest {max(times):.3f} s")
    (time_candidates if isinstance(model, Plato) else time_update)(model, contexts)


if __name__ == "__main__":
    main()
