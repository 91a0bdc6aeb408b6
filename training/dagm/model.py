"""DAGM as a whole: the classifier reads the acts so far, a policy chooses the next, and the generator writes."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import nn
from torch.nn import functional

from dialoguegraph.chat import Prompt, Reply
from dialoguegraph.errors import Refused
from dialoguegraph.recipes import DagmSettings
from training.acts.classifier import PAST, ActClassifier
from training.dagm.beam import Decoder, Hypothesis, beam_search
from training.dagm.policy import Policy
from training.dagm.relevance import Relevance
from training.dagm.seq2seq import NO_ACT, Seq2Seq
from training.dialogues import Dialogues, chunks
from training.generator import Generator, chance_of
from training.text.tokens import END

MOST_TURNS = 20
DRAWN_FROM = 5
POLICIES = ("sl", "rl")
# Beams in one search. On a CPU, their logits should stay in the cache.
BEAMS_AT_ONCE = {"cpu": 480, "cuda": 10_000}
Item = TypeVar("Item")
Beam = list[list[int]]
"""The tokens of the best few replies to a cue."""


class Cue(NamedTuple):
    """All that a reply depends on."""

    act: int
    last: str
    before: str | None

    @property
    def turns(self) -> list[str]:
        return [self.last] if self.before is None else [self.before, self.last]

    @classmethod
    def after(cls, turns: Sequence[str], act: int) -> "Cue":
        return cls(act, turns[-1], turns[-2] if len(turns) > 1 else None)


class Dagm(Generator):
    """With no classifier it has no acts, and is the S2SA baseline."""

    settings: DagmSettings
    centre: torch.Tensor
    """The mean representation of an utterance. All of them lean that way, which would make any two look alike."""
    repetition: torch.Tensor

    def __init__(self, settings: DagmSettings, tokenizer: Tokenizer, classifier: ActClassifier | None) -> None:
        super().__init__(settings, tokenizer, tokenizer.get_vocab()[END], classifier.acts if classifier else ())
        vocabulary, acts = tokenizer.get_vocab_size(), len(self.acts)
        self.network = Seq2Seq(vocabulary, acts, settings.embedding, settings.width, settings.dropout)
        # In a list, it stays out of this model's weights: it is a model of its own, in a folder of its own.
        self.classifiers = [classifier] if classifier else []
        if classifier:
            self.policies = nn.ModuleDict({name: Policy(vocabulary, acts) for name in POLICIES})
            self.relevance = Relevance(vocabulary)
        self.register_buffer("centre", torch.zeros(2 * settings.width))
        self.register_buffer("repetition", torch.tensor(settings.repetition))

    def policy(self, name: str) -> Policy:
        policy = self.policies[name]
        assert isinstance(policy, Policy)
        return policy

    @property
    def known_acts(self) -> list[int]:
        return self.policy("sl").known.nonzero()[:, 0].tolist() if self.acts else []

    def check(self, prompt: Prompt) -> None:
        super().check(prompt)
        if prompt.policy not in POLICIES:
            raise Refused(f"The policy is one of {', '.join(POLICIES)}, not '{prompt.policy}'.", field="policy")
        if prompt.act is not None and self.acts.index(prompt.act) not in self.known_acts:
            raise Refused(f"No training reply had the act '{prompt.act}', so this model cannot use it.", field="act")

    def contexts_of(self, cues: Sequence[Cue]) -> list[list[list[int]]]:
        """The tokens of each cue's one or two utterances, latest first."""
        lasts, befores = self.tokenize([cue.last for cue in cues]), self.tokenize([cue.before or "" for cue in cues])
        return [
            [last] if cue.before is None else [last, before]
            for cue, last, before in zip(cues, lasts, befores, strict=True)
        ]

    def sources_of(self, cues: Sequence[Cue]) -> list[list[int]]:
        return [
            self.network.source_of(cue.act, *turns) for cue, turns in zip(cues, self.contexts_of(cues), strict=True)
        ]

    def search(self, cues: Sequence[Cue], limits: Sequence[int] | None = None) -> list[Beam]:
        settings, sources, found = self.settings, self.sources_of(cues), dict[int, list[Hypothesis]]()
        limits = limits or [self.limit_of(Prompt([]))] * len(cues)
        order = np.argsort([len(source) for source in sources], kind="stable")
        for part in chunks(order, max(1, BEAMS_AT_ONCE[self.device.type] // settings.beam)):
            decoder = Decoder(
                self.network,
                [sources[number] for number in part],
                settings.guidance,
                settings.contrast,
                self.known_acts,
            )
            beams = beam_search(decoder, settings.beam, [limits[number] for number in part], self.end, self.silence)
            found |= dict(zip(part.tolist(), beams, strict=True))
        return [[hypothesis.tokens for hypothesis in found[number][:DRAWN_FROM]] for number in range(len(cues))]

    def confirms(self, cues: Sequence[Cue], beams: Sequence[Beam]) -> list[np.ndarray]:
        """For each reply in each cue's beam, whether the classifier finds the cue's act in it."""
        sizes = [len(beam) for beam in beams]
        dialogues, rows = answer_cues(cues, [list(map(self.detokenize, beam)) for beam in beams])
        return np.split(self.tag(dialogues, rows) == np.repeat([cue.act for cue in cues], sizes), np.cumsum(sizes)[:-1])

    def confirmed(self, cues: Sequence[Cue], beams: Sequence[Beam]) -> list[Beam]:
        """A forced act may not suit the dialogue, and then the generator often misses it. So it is checked."""
        return list(map(prefer, beams, self.confirms(cues, beams))) if cues else []

    def represent(self, texts: Sequence[str]) -> torch.Tensor:
        """Unit vectors, for the repetition test."""
        return functional.normalize(self.network.represent(self.tokenize(texts)) - self.centre)

    def relevance_inputs(self, cues: Sequence[Cue]) -> list[list[int]]:
        return [[token for turn in reversed(turns) for token in turn] for turns in self.contexts_of(cues)]

    def relevance_logits(self, dialogues: Dialogues, contexts: np.ndarray, replies: np.ndarray) -> np.ndarray:
        (contexts, left), (texts, right) = np.unique(contexts, return_inverse=True), dialogues.distinct(replies)
        vectors = self.relevance(self.relevance_inputs(cues_at(dialogues, contexts)), self.tokenize(texts))
        return ((vectors[0][left] * vectors[1][right - 1]).sum(dim=1) + self.relevance.bias).cpu().numpy()

    def tag(self, dialogues: Dialogues, rows: np.ndarray) -> np.ndarray:
        return self.classifiers[0].decode(dialogues, rows)[:, PAST]

    def policy_states(self, policy: Policy, dialogues: Dialogues, acts: np.ndarray) -> torch.Tensor:
        return policy.states(policy.read(self.tokenize(dialogues.texts), acts), dialogues.parents)

    def act_probabilities(self, prompts: Sequence[Prompt]) -> np.ndarray:
        if not self.acts:
            return np.empty((len(prompts), 0))
        dialogues, lasts = Dialogues.from_chains([prompt.turns[-MOST_TURNS:] for prompt in prompts])
        acts, shares = self.tag(dialogues, np.arange(len(dialogues.parents))), {}
        for name in {prompt.policy for prompt in prompts}:
            policy = self.policy(name)
            shares[name] = (
                policy.logits(self.policy_states(policy, dialogues, acts)[lasts]).softmax(dim=1).cpu().numpy()
            )
        return np.array([shares[prompt.policy][number] for number, prompt in enumerate(prompts)])

    def compose(self, prompts: Sequence[Prompt]) -> list[Reply]:
        probabilities, chosen, wanted = self.act_probabilities(prompts), [], []
        for number, (prompt, shares) in enumerate(zip(prompts, probabilities, strict=True)):
            chosen.append(self.acts.index(prompt.act) if prompt.act else int(shares.argmax()) if self.acts else NO_ACT)
            wanted += [(number, act) for act in (prompt.every_act and self.known_acts) or chosen[-1:]]
        contexts = [self.endings(prompt.turns[-2:]) for prompt in prompts]
        cues = {(number, act): Cue.after(contexts[number], act) for number, act in wanted}
        limits = [self.limit_of(prompts[number]) for number, _ in wanted]
        beams = dict(zip(wanted, self.search(list(cues.values()), limits), strict=True))
        forced = [key for key in wanted if self.acts and (prompts[key[0]].act or prompts[key[0]].every_act)]
        confirmed = self.confirmed([cues[key] for key in forced], [beams[key] for key in forced])
        checked = dict(zip(forced, confirmed, strict=True))
        replies = []
        for number, (prompt, act) in enumerate(zip(prompts, chosen, strict=True)):
            chance = chance_of(prompt).random()
            tokens = draw((checked if prompt.act else beams)[number, act], chance)
            reply = Reply(
                self.detokenize(tokens),
                cut=len(tokens) == self.limit_of(prompt),
                prompt_tokens=len(self.sources_of([cues[number, act]])[0]),
                reply_tokens=len(tokens),
                act=self.acts[act] if self.acts else None,
                act_probabilities=dict(zip(self.acts, probabilities[number].tolist(), strict=True)),
                act_replies={
                    self.acts[other]: self.detokenize(draw(checked[number, other], chance))
                    for other in (self.known_acts if prompt.every_act else ())
                },
            )
            replies.append(reply)
        return replies


def prefer(beam: Sequence[Item], wanted: np.ndarray) -> list[Item]:
    """The wanted replies, or all if there is none."""
    return list(compress(beam, wanted)) or list(beam)


def draw(beam: Sequence[Item], chance: float) -> Item:
    return beam[int(chance * len(beam))]


def answer_cues(cues: Sequence[Cue], beams: Sequence[Sequence[str]]) -> tuple[Dialogues, np.ndarray]:
    """Each cue's utterances with its replies below them, and the rows of the replies."""
    dialogues, lasts = Dialogues.from_chains([cue.turns for cue in cues])
    return dialogues.answered(np.repeat(lasts, list(map(len, beams))), [text for beam in beams for text in beam])


def cues_at(dialogues: Dialogues, rows: np.ndarray, acts: np.ndarray | int = NO_ACT) -> list[Cue]:
    """The cues for replies to some rows."""
    texts, befores = dialogues.texts, dialogues.parents[rows].tolist()
    return [
        Cue(act, texts[row], texts[before] if before >= 0 else None)
        for row, before, act in zip(rows.tolist(), befores, np.broadcast_to(acts, len(rows)).tolist(), strict=True)
    ]
