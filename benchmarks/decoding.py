"""How long a trained generator takes to reply, and the ratios against the usual way.

python -m benchmarks.decoding MODEL DIALOGUES [--contexts 20]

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
from dialoguegraph.recipes import read_model
from training import load_model
from training.dagm.model import Dagm
from training.dagm.policy import Policy
from training.dagm.reinforce import reinforce
from training.dagm.selfplay import Arena, Talk
from training.dialogues import Dialogues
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
        explore: bool = False,
    ) -> list[Talk]:
        played = []
        for number, talk in enumerate(talks):
            own = slice(number, number + 1)
            played += super().play(policy, [talk], draws[own], None if first_acts is None else first_acts[own], explore)
            self.beams.clear()
            self.vectors.clear()
        return played


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


@torch.no_grad()
def time_candidates(model: Plato, contexts: list[list[str]]) -> None:
    def ours(turns: list[str]) -> None:
        model.write([Prompt(turns)], [turns])

    def theirs(turns: list[str]) -> None:
        dialogues, rows = Dialogues.from_chains([[*turns, ""]])
        pack = Pack.of(dialogues, [rows], model.reach_of(dialogues, rows - 1))
        ((context, (marker,)),) = samples_of(model.lay_out(dialogues, pack))
        generate_candidates(model.speaker, context, marker, model.settings.top_k, model.limit_of(Prompt(turns)))

    with model.autocast():
        times = np.array([[seconds(side, turns) for side in (ours, theirs)] for turns in contexts[:1] + contexts])[1:]
    mine, usual = times.mean(axis=0)
    print(f"All candidates: {mine:.3f} s, and {usual:.3f} s from generate: {usual / mine:.1f} times as fast")


def time_update(model: Dagm, contexts: list[list[str]]) -> None:
    openers, policy, times = [Talk((turns[-1],), (model.known_acts[0],)) for turns in contexts], model.policy("sl"), []
    for arena in (Arena(model), Arena(model), NaiveArena(model)):
        torch.manual_seed(0)
        policy.train()
        started = time.perf_counter()
        with model.autocast():
            loss, _ = reinforce(arena, policy, openers)
        loss.backward()
        times.append((time.perf_counter() - started, arena))
    (mine, arena), (usual, naive) = times[1:]
    print(
        f"An update on {len(openers)} dialogues, {model.settings.rollouts} rollouts, beam {model.settings.beam}: "
        f"{mine:.2f} s for {arena.asked:,} turns, {1 - arena.searched / arena.asked:.0%} of them from the cache, "
        f"and {usual:.1f} s for {naive.asked:,} one at a time: {usual / mine:.1f} times as fast"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("dialogues", type=Path)
    parser.add_argument("--contexts", type=int, default=20)
    parser.add_argument("--rollouts", type=int, help="DAGM: in place of the model's own")
    options = parser.parse_args()
    model = load_model(options.model)
    if options.rollouts:
        model.settings = model.settings.changed({"rollouts": options.rollouts})
    test = unseen_replies(
        dialoguegraph.load(options.dialogues, language=read_model(options.model).language), options.contexts
    )
    contexts = [test.dialogues.turns_to(row, 20) for row in test.parents]
    times = [seconds(model.reply, turns) for turns in contexts[:1] + contexts][1:]
    print(f"A whole reply: median {statistics.median(times):.3f} s, slowest {max(times):.3f} s")
    (time_candidates if isinstance(model, Plato) else time_update)(model, contexts)


if __name__ == "__main__":
    main()
