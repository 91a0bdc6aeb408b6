"""The steps of training DAGM, each of which resumes by itself."""

from dataclasses import replace

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from dialoguegraph.recipes import DagmSettings
from training.dagm.model import MOST_TURNS, Dagm, cues_at
from training.dagm.reinforce import reinforce
from training.dagm.selfplay import Arena, Talk
from training.dagm.seq2seq import NO_ACT
from training.engine.batches import Samples
from training.engine.loop import Stage, fit
from training.engine.optimisers import constant
from training.engine.run import Run
from training.generator import new_optimiser
from training.packs import Pack, Window
from training.ranking.contrast import false_replies, neighbour_samples
from training.replies import Replies

BLANK_SHARE = 0.1
SMALL_RATE = 3e-3
CALIBRATION_TEXTS = 2000
MOST_FALSE_REPEATS = 0.01


def supervised(
    run: Run, name: str, settings: DagmSettings, trained: nn.Module, train: Samples, validation: Samples
) -> Stage:
    if settings.optimiser == "paper":
        adadelta = torch.optim.Adadelta(trained.parameters(), settings.learning_rate, rho=0.95)
        return Stage(name, settings, trained, adadelta, train, validation, constant, setback=0.5)
    return Stage(
        name, settings, trained, new_optimiser(run, settings, trained, settings.learning_rate), train, validation
    )


def train_generator(run: Run, settings: DagmSettings, model: Dagm, acts: np.ndarray, *splits: Replies) -> None:
    network = model.network

    def samples(replies: Replies) -> Samples:
        dialogues, links = replies.dialogues, replies.dialogues.ancestors(replies.rows, 2)
        lengths = model.count_tokens(dialogues, links)[links]

        def loss(numbers: np.ndarray) -> torch.Tensor:
            rows = replies.rows[numbers]
            sources = model.sources_of(cues_at(dialogues, dialogues.parents[rows], acts[rows]))
            if network.training and settings.guidance:
                # Guidance needs to know what is said with neither act nor context.
                for number in (torch.rand(len(rows)) < BLANK_SHARE).nonzero()[:, 0]:
                    sources[number] = network.source_of(NO_ACT)
            # A reply that was cut short must not teach that one may end there.
            texts = model.tokenize(dialogues.texts_of(rows))
            return network(sources, [[*text, model.end][: settings.max_tokens + 1] for text in texts])

        # Like replies go together, and among those like contexts, in turn upwards and downwards.
        band, context = lengths[:, 0] // 4, lengths[:, 1:].sum(axis=1)
        shapes = 10_000 * band + np.where(band % 2, context, -context)
        return Samples(lengths[:, 0], lengths[:, 0].clip(max=settings.max_tokens), loss, shapes)

    fit(run, supervised(run, "generator", settings, network, *map(samples, splits)))


@torch.no_grad()
def fix_repetition_test(run: Run, model: Dagm, train: Replies) -> None:
    """Centre the encoder's vectors. If unrelated utterances still pass for repeats, raise the threshold."""
    texts, _ = train.dialogues.distinct(train.sample(CALIBRATION_TEXTS).rows)
    model.centre.copy_(model.network.represent(model.tokenize(texts)).mean(dim=0))
    vectors = model.represent(texts)
    cosines = functional.pdist(vectors).square().mul(-0.5).add(1).cpu().numpy()
    if len(cosines):
        model.repetition.fill_(min(0.999, max(model.settings.repetition, np.quantile(cosines, 1 - MOST_FALSE_REPEATS))))
        passing = (cosines > model.repetition.item()).mean()
        run.log(f"Repeats are cosines above {model.repetition:.3f}, as are {passing:.2%} of pairs of different texts")


def small(settings: DagmSettings, epochs: int) -> DagmSettings:
    """The settings of the two small networks, which soon overfit."""
    rate = settings.learning_rate if settings.optimiser == "paper" else SMALL_RATE
    return replace(settings, learning_rate=rate, batch_tokens=2048, epochs=min(epochs, settings.epochs))


def train_policy(run: Run, settings: DagmSettings, model: Dagm, acts: np.ndarray, *splits: Replies) -> None:
    policy = model.policy("sl")

    def samples(replies: Replies) -> Samples:
        def loss(rows: np.ndarray) -> torch.Tensor:
            logits = next_act_logits(model, "sl", replies, rows, acts)
            return functional.cross_entropy(logits, model.tensor(acts[rows]), reduction="sum")

        known = Replies(replies.dialogues, replies.rows[policy.known.cpu().numpy()[acts[replies.rows]]])
        return neighbour_samples(known, model.count_tokens(known.dialogues, known.rows), loss)

    fit(run, supervised(run, "policy", small(settings, 2), policy, *map(samples, splits)))


def next_act_logits(model: Dagm, name: str, replies: Replies, rows: np.ndarray, acts: np.ndarray) -> torch.Tensor:
    """What a policy makes of the dialogue above each row. Neighbouring rows that read from one root share the work."""
    dialogues, policy = replies.dialogues, model.policy(name)
    links = dialogues.ancestors(dialogues.parents[rows], MOST_TURNS - 1)
    reach = Window(MOST_TURNS).slide(dialogues, np.zeros(len(dialogues.parents), np.int8), links[:, 0])
    roots = links[np.arange(len(rows)), reach[links[:, 0]] - 1]
    pack = Pack.of(dialogues, np.split(rows, np.flatnonzero(np.diff(roots)) + 1), reach)
    turns = policy.read(model.tokenize(dialogues.texts_of(pack.rows)), acts[pack.rows])
    return policy.logits(policy.states(turns, pack.parents)[pack.parents[pack.replies]])


def train_relevance(run: Run, settings: DagmSettings, model: Dagm, *splits: Replies) -> None:
    model.relevance.start_from(model.network.words.weight[: model.network.vocabulary])

    def samples(replies: Replies) -> Samples:
        dialogues = replies.dialogues

        def loss(numbers: np.ndarray) -> torch.Tensor:
            rows = replies.rows[numbers]
            contexts = model.relevance_inputs(cues_at(dialogues, dialogues.parents[rows]))
            texts = model.tokenize(dialogues.texts_of(rows))
            return model.relevance.loss(contexts, texts, false_replies(dialogues, rows))

        return Samples(model.count_tokens(dialogues, replies.rows)[replies.rows], np.ones(len(replies), int), loss)

    fit(run, supervised(run, "relevance", small(settings, 4), model.relevance, *map(samples, splits)))


def train_by_self_play(run: Run, settings: DagmSettings, model: Dagm, openers: list[Talk]) -> None:
    policy, arena = model.policy("rl"), Arena(model.eval())
    policy.load_state_dict(model.policy("sl").state_dict())

    def loss(numbers: np.ndarray) -> torch.Tensor:
        value, measures = reinforce(arena, policy, [openers[number % len(openers)] for number in numbers])
        stage.measures |= measures
        return value

    updates = min(settings.updates, settings.steps or settings.updates)
    each = np.ones(updates * settings.dialogues, int)
    settings = replace(
        settings, epochs=1, steps=settings.steps and updates, batch_tokens=settings.dialogues, accumulation=1
    )
    kind = torch.optim.SGD if settings.optimiser == "paper" else torch.optim.Adam
    stage = Stage(
        "self-play", settings, policy, kind(policy.parameters(), settings.policy_rate), Samples(each, each, loss)
    )
    if settings.optimiser == "paper":
        stage.schedule = constant
    fit(run, stage)
    if arena.asked:
        run.log(
            f"self-play: the cache answered {1 - arena.searched / arena.asked:.0%} of {arena.asked:,} beam searches"
        )
